#pragma once

#include <map>
#include <set>

#include "diag/limits.h"
#include "diff/form/form.h"
#include "infer/facts.h"

namespace mxviz::diff {

// An ONNX graph, as the normal form reads it.
struct Source {
  const Graph& graph;
  const Facts& facts;
  const Graph* original = nullptr;  // the MXNet graph that it was lowered from
  std::map<NodeId, size_t> slots;   // of the inputs; any other free variable is a weight that is absent
  std::vector<TensorRef> outputs;
  std::set<NodeId> misfits;             // nodes whose shapes do not fit
  std::map<NodeId, Shape> true_shapes;  // of nodes whose readers are told another
  bool keep_neutral = false;            // see Builder
};

// Throws Failure where the form would be far larger than the graph and its weights.
Form normalise(const Source& source);

// Joins each Affine map to the layer or map before it, and nested Concats. Then drops what no output needs.
void fuse(Form& form, limits::Budget& numbers);

}  // namespace mxviz::diff
