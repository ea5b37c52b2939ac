// Writes a graph anew as ONNX operators, node by node: for lowering, and for the change to an older opset.
#pragma once

#include <functional>
#include <vector>

#include "analysis/infer/analysis.h"
#include "base/graph/emitter.h"

namespace mxviz {

class RewriteEmitter : public Emitter {
 public:
  // Writes the present ONNX node as it is, and rewrites its subgraphs by the same rule.
  virtual void keep() = 0;
};

// Called for each operator in data-flow order. When it throws Fault, the node becomes a hole.
using RewriteRule = std::function<void(RewriteEmitter&)>;

// The op of a node that stands for one that could not be rewritten. It has that node's inputs and outputs, no rule, and
// the text attributes `op` and `reason`.
inline constexpr std::string_view kHoleOp = "mxviz.Hole";

// In the result:
// - variables and the tensors that stand for old ones have the old names (heads always do, through an Identity if need
//   be), and other names are made from the old node's. Names may repeat. Outputs that stand for no old tensor are
//   `hidden`;
// - a constant is a variable with a value and the role `parameter`;
// - each random generator that the rule emits has a seed of its own;
// - each node's `origins` are ids in the first graph of a chain of rewrites;
// - nothing is left that no head needs, but for inputs other than labels;
// - `findings` has an error for each hole that is left, and the rules' caveats. They name nodes of the first graph.
Analysis rewrite(const Analysis& original, const RewriteRule& rule);

}  // namespace mxviz
