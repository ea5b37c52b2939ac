#pragma once

#include <string>

#include "base/graph/dim.h"

namespace mxviz {

class Emitter;
class NodeFacts;
class ShapeContext;

// An operator with its attributes parsed: everything that mxviz knows about one node.
class Operator {
 public:
  Operator() = default;
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  // Both are called again whenever more is known of an input or an output, so they state what follows from the present
  // knowledge, in either direction, and return when nothing does. They throw Fault for what can never fit.
  virtual void infer_shapes(ShapeContext& ctx) const = 0;
  virtual void infer_types(ShapeContext& ctx) const;  // by default, all inputs and outputs share one dtype

  // Multiply-adds of one run, counted for convolutions and products only. Unknown when a size is.
  virtual Dim macs(const NodeFacts& facts) const;

  // Writes the ONNX operators that give the same numbers. By default, blocks the export.
  virtual void lower(Emitter& out) const;

  // What a box shows: what the node does, if its operator's name does not say ("PReLU"), and one line of what matters
  // ("3×3 /2, 64").
  virtual std::string title() const { return {}; }
  virtual std::string detail() const { return {}; }
};

}  // namespace mxviz
