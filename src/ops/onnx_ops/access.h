// Reads the attributes and the small integer inputs of a resolved ONNX node.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/graph/context.h"

namespace mxviz::onnx_ops {

// Longer integer tensors are data rather than shapes, and their elements are not followed.
inline constexpr size_t kFollowedElements = 256;

std::string_view type_name(const AttributeValue& value);  // as ONNX calls it: "int", "floats", "tensor"

// Each throws Fault when the node lacks the attribute.
int64_t int_of(const Node& node, std::string_view name);
double float_of(const Node& node, std::string_view name);
const std::string& text_of(const Node& node, std::string_view name);
Ints ints_of(const Node& node, std::string_view name, Ints fallback = {});

// The contents of a small integer tensor, with unknowns where only its size is known.
std::optional<Dims> elements_of(const TensorFacts& facts);
// The same, when all are numbers; of a constant, however long.
std::optional<Ints> integers_of(const TensorFacts& facts);
// The only element of an integer tensor.
Dim scalar_of(const TensorFacts& facts);

MaybeDType dtype_of_onnx_code(int64_t code);  // none for strings, complex numbers and the narrow types

MaybeDType dtype_of_onnx_name(std::string_view name);  // "float", "int64"

// A constant that MXNet would have as an attribute: a shape, axes, a bound, a factor. It is no parameter of the model.
bool is_setting(const Graph& graph, NodeId id);

// How many inputs the node has before those that its subgraphs capture.
size_t own_input_count(const Node& node);

// A node without a rule has this attribute: an exact record of what its op and its other attributes do not say, such
// as the version of its domain and attributes that mxviz cannot read.
inline constexpr std::string_view kRecordAttribute = "mxviz.record";

// A constant that the file lists among its inputs too, so that whoever runs it may give another value.
void mark_overridable(Node& constant);
bool is_overridable(const Node& constant);

// A file may read a tensor that nothing makes. The reader then wires that input to the first output of the likeliest
// producer, or to a node of this op when there is none, and marks the port.
inline constexpr std::string_view kMissingOp = "mxviz.Missing";
void mark_dangling(Node& node, size_t input, std::string_view name);
std::optional<std::string> dangling_name(const Node& node, size_t input);  // what the file has there

}  // namespace mxviz::onnx_ops
