// The operators of the internal ONNX dialect.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/graph/context.h"
#include "base/graph/graph.h"

namespace mxviz::onnx_ops {

bool is_known(std::string_view op);
bool has_attribute(std::string_view op, std::string_view attribute);
// Whether leaving the attribute out would mean the same.
bool has_default_value(std::string_view op, const Attribute& attribute);

// Gives a node that has its op, attributes, inputs, outputs and subgraphs its family, rule and ports, and the
// attributes that it leaves at their defaults. An unknown operator is left with no rule. Throws Fault for a bad
// attribute.
void resolve(Node& node);

// The node's outputs as ONNX Runtime computes them on a CPU, from its inputs (null for one that is left out), which may
// have any shapes that the operator takes. None when it is random or has no kernel, when the result is undefined or
// runtimes disagree about it, and when it would take more than `steps_left`, which then stays as it is. Else the cost
// is subtracted. A step is about a nanosecond. Where the data decides the cost, as in a Loop, it is paid on the way.
std::optional<std::vector<Array>> evaluate(const Node& node, std::span<const Array* const> inputs, double& steps_left);
// The heads of a graph, from its free variables. The nodes that ran are paid for, also when a later one gives no
// result.
std::optional<std::vector<Array>> evaluate(const Graph& graph, std::span<const Array> inputs, double& steps_left);

struct Cost {
  double copying = 0;  // in steps
  double computing = 0;
};

// The same for constant folding, where memory counts too. None also when the outputs would outgrow the inputs by more
// than limits::kFoldedElements, when there is much to compute, and for quantisation, which is to stay in the graph.
// `spent` receives the cost if a kernel ran, with a result or without.
std::optional<std::vector<Array>> evaluate(const Node& node, std::span<const Array* const> inputs,
                                           Cost* spent = nullptr);

// Whether every element of the outputs is a copy of one in a moved input. Those inputs may then be of any dtype, such
// as int64 positions. Not so for a Pad that has no input for its constant.
bool only_moves_elements(const Node& node);
bool is_moved_input(const Node& node, size_t input);  // the data, as against indices, sizes and scales

}  // namespace mxviz::onnx_ops
