// Writes a graph anew as ONNX operators, node by node. Lowering, the change of opset and diff's normal form are all
// this.
#pragma once

#include <functional>
#include <vector>

#include "graph/emitter.h"
#include "infer/analysis.h"

namespace mxviz {

class RewriteEmitter : public Emitter {
 public:
  // Writes the present ONNX node as it is, and rewrites its subgraphs by the same rule.
  virtual void keep() = 0;
  // The same, with other inputs (without the captures) and attributes.
  virtual void keep(Values inputs, Attributes attributes) = 0;
  // What is written from here on for this node also stands for the nodes that `value` came from: for fusing.
  virtual void absorb(Value value) = 0;
  // How many inputs and heads read the tensor at this input in the old graph.
  virtual size_t readers(size_t input) const = 0;
};

// Called for each operator in data-flow order. When it throws Fault, the node becomes a gap.
using RewriteRule = std::function<void(RewriteEmitter&)>;

struct RewriteOptions {
  bool fold_constants = true;
  bool fold_sizes = true;          // a Shape of known sizes, and arithmetic on it, becomes a constant
  bool keep_unused_inputs = true;  // labels that nothing reads are always dropped
  size_t most_growth = size_t{256} << 10;  // a constant that would outgrow its inputs by more bytes is left to run time
};

// The op of a node that stands for one that could not be rewritten. It has that node's inputs and outputs, no rule, and
// the text attributes `op` and `reason`.
inline constexpr std::string_view kGapOp = "mxviz.Gap";

// In the result:
// - variables and the tensors that stand for old ones have the old names (heads always do, through an Identity if need
//   be), and other names are made from the old node's. Names may repeat. Outputs that stand for no old tensor are `hidden`;
// - a constant is a variable with a value and the role `parameter`;
// - each node's `origins` are ids in the first graph of a chain of rewrites;
// - nothing is left that no head needs;
// - `findings` has an error for each gap that is left, and the rules' caveats. They name nodes of the first graph.
Analysis rewrite(const Analysis& source, const RewriteRule& rule, const RewriteOptions& options = {});

}  // namespace mxviz
