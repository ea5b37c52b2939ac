// Brings an ONNX graph to the normal form.
//
// Each node is given to the rule for its operator (rules/), which asks the Builder for terms. A node that no rule
// understands in full is kept as it stands, and then equals only its exact copy.
#pragma once

#include <map>
#include <set>
#include <string>

#include "analysis/diff/form/form.h"
#include "analysis/diff/form/half_precision.h"
#include "analysis/infer/facts.h"

namespace mxviz::diff {

// The same for both graphs of a comparison.
struct FormOptions {
  std::set<std::string> shared_weights;  // the names of absent weights that both have; others are told apart by use
  bool keep_neutral = false;             // see Builder
  bool trace_moves = false;              // see MoveTracer
};

struct GraphToNormalise {
  const FormOptions& options;
  const Graph& graph;
  const Facts& facts;
  const Graph* original = nullptr;           // the MXNet graph that it was lowered from
  std::map<NodeId, size_t> input_positions;  // any other free variable is a weight that is absent
  std::vector<TensorRef> outputs;
  std::set<NodeId> misfits;  // nodes whose input shapes do not fit together
  // Of pinned nodes. After a fault that changes a shape, `facts` has the other model's shape there, so that the
  // comparison can go on. This is the shape that the node really gives.
  std::map<NodeId, Shape> true_shapes;
};

// Throws Failure where the form would be far larger than the graph and its weights.
Form normalise(const GraphToNormalise& given);

}  // namespace mxviz::diff
