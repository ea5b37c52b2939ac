#pragma once

#include <map>
#include <set>
#include <string>

#include "analysis/diff/form/form.h"
#include "analysis/infer/facts.h"
#include "base/diag/limits.h"

namespace mxviz::diff {

// What both graphs of a comparison are read with.
struct FormOptions {
  std::set<std::string> shared_weights;  // the names of absent weights that both have; others are told apart by use
  bool keep_neutral = false;             // see Builder
  bool trace_moves = false;              // see MoveTracer
};

// An ONNX graph, as the normal form reads it.
struct GraphToNormalise {
  const FormOptions& options;
  const Graph& graph;
  const Facts& facts;
  const Graph* original = nullptr;           // the MXNet graph that it was lowered from
  std::map<NodeId, size_t> input_positions;  // of the inputs; any other free variable is a weight that is absent
  std::vector<TensorRef> outputs;
  std::set<NodeId> misfits;             // nodes whose shapes do not fit
  std::map<NodeId, Shape> true_shapes;  // of nodes whose readers are told another
};

// By node: it, or one on the way to it, computes in floats of 16 bits.
std::vector<bool> half_precision_nodes(const Graph& graph, const Facts& facts);

// Throws Failure where the form would be far larger than the graph and its weights.
Form normalise(const GraphToNormalise& source);

// Joins each Affine map to the layer or map before it, and nested Concats. Then drops what no output needs.
void fuse(Form& form, limits::Budget& numbers);

}  // namespace mxviz::diff
