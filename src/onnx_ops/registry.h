// The operators of the internal ONNX dialect.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graph/context.h"
#include "graph/graph.h"

namespace mxviz::onnx_ops {

bool is_known(std::string_view op);
// Whether leaving the attribute out would mean the same.
bool has_default_value(std::string_view op, const Attribute& attribute);

// Gives a node that has its op, attributes, inputs, outputs and subgraphs its family, rule and ports, and the
// attributes that it leaves at their defaults. An unknown operator is left with no rule. Throws Fault for a bad
// attribute.
void resolve(Node& node);

// The node's outputs, from the `value` of its inputs (null for one that is left out). None when the operator cannot be
// evaluated, is random, or would outgrow its inputs by more than limits::kFoldedElements.
std::optional<std::vector<Array>> evaluate(const Node& node, std::span<const Array* const> inputs);

}  // namespace mxviz::onnx_ops
