// What an opset allows of an operator. The first use builds libonnx's table of schemas, which takes a while.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/onnx_io/document.h"

namespace mxviz::onnx_io {

struct Schema {
  struct Formal {
    std::string name;
    std::string shared_type;  // ports with the same one must agree; empty where they need not
    std::set<DType> dtypes;
    bool is_optional = false;
  };
  struct AttributeRule {
    std::string type;  // as onnx_ops::type_name has it, or "graph"
    bool required = false;
  };

  // The last one stands for all that follow. The node must fit.
  const Formal& input(size_t index) const { return inputs[std::min(index, inputs.size() - 1)]; }
  const Formal& output(size_t index) const { return outputs[std::min(index, outputs.size() - 1)]; }

  // What is wrong with the node's attributes or the number of its ports, as in "has no attribute 'axes'".
  std::optional<std::string> misfit(const FileNode& node) const;

  std::vector<Formal> inputs, outputs;
  size_t least_inputs, most_inputs, least_outputs, most_outputs;
  bool takes_other_attributes = false;
  std::map<std::string, AttributeRule, std::less<>> attributes;
};

// Null when the opset has no such operator, or gained it after the dialect's opset. From there on, `dtypes` are those
// of the dialect's opset, and later ones may allow more.
const Schema* find_schema(const std::string& op, int64_t opset);

// The opset that last changed the operator. Where libonnx cannot tell, `opset` itself.
int64_t defining_opset(const std::string& op, int64_t opset);
// For an operator that mxviz knows and the dialect's opset lacks.
std::optional<int64_t> first_later_opset(std::string_view op);
// Whether `opset` may let the operator take this type, although its schema here does not.
bool may_have_gained(std::string_view op, int64_t opset, DType dtype);

std::string listed_dtypes(const std::set<DType>& dtypes);  // "float32, float64 or float16"

}  // namespace mxviz::onnx_io
