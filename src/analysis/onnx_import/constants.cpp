#include "analysis/onnx_import/constants.h"

#include <fmt/format.h>

#include <utility>

namespace mxviz::onnx_import {
namespace {

std::optional<Array> constant_value(const onnx_io::FileNode& node) {
  if (node.op != "Constant" || node.outputs.size() != 1 || node.attributes.size() != 1) return std::nullopt;
  if (!node.unread.empty() || !node.unread_attributes.empty() || !node.faults.empty()) return std::nullopt;
  const AttributeValue& value = node.attributes.front().value;
  if (const auto* array = std::get_if<Array>(&value)) return *array;
  if (const auto* whole = std::get_if<int64_t>(&value)) return Array::of_integers(DType::int64, {}, {whole, 1});
  if (const auto* number = std::get_if<double>(&value)) return Array::of_numbers(DType::float32, {}, {number, 1});
  if (const auto* list = std::get_if<Ints>(&value)) return Array::of_integers(DType::int64, {std::ssize(*list)}, *list);
  if (const auto* list = std::get_if<std::vector<double>>(&value)) {
    return Array::of_numbers(DType::float32, {std::ssize(*list)}, *list);
  }
  return std::nullopt;
}

Finding stored_twice(const onnx_io::FileTensor& earlier, const onnx_io::FileTensor& later) {
  const bool clashes = earlier.value && later.value &&
                       (earlier.value->dims() != later.value->dims() || earlier.value->dtype() != later.value->dtype());
  return {.severity = clashes ? Severity::error : Severity::warning,
          .code = "duplicate-name",
          .message = fmt::format("two constants are named '{}', and the later one counts", later.name),
          .help = "give them distinct names, and export the model again"};
}

void check_listing(const onnx_io::FileValue& input, onnx_io::FileTensor& tensor) {
  if (!tensor.value) return;
  const auto report = [&](std::string code, std::string_view is, std::string_view said) {
    tensor.faults.push_back(
        {.code = std::move(code),
         .message = fmt::format("'{}' is stored as {}, but listed among the inputs as {}", input.name, is, said),
         .help = "correct that input, or remove it from the graph's inputs"});
  };
  if (input.dtype && input.dtype != tensor.value->dtype()) {
    report("declared-dtype", name_of(tensor.value->dtype()), name_of(*input.dtype));
  } else if (contradicts(input.shape, tensor.value->shape())) {
    report("declared-shape", tensor.value->shape().str(), input.shape.str());
  }
}

}  // namespace

std::unordered_map<std::string, StoredTensor> take_constants(onnx_io::FileGraph& graph) {
  std::erase_if(graph.nodes, [&](const onnx_io::FileNode& node) {
    std::optional<Array> value = constant_value(node);
    if (value) graph.initializers.push_back({.name = node.outputs.front(), .value = value});
    return value.has_value();
  });
  std::unordered_map<std::string, StoredTensor> stored;
  for (const onnx_io::FileTensor& tensor : graph.initializers) {
    const auto [place, is_new] = stored.try_emplace(tensor.name, StoredTensor{.tensor = tensor});
    if (is_new) continue;
    const onnx_io::FileTensor earlier = std::exchange(place->second.tensor, tensor);
    place->second.tensor.faults.push_back(stored_twice(earlier, tensor));
  }
  for (const onnx_io::FileValue& input : graph.inputs) {
    const auto found = stored.find(input.name);
    if (found == stored.end() || std::exchange(found->second.is_overridable, true)) continue;
    check_listing(input, found->second.tensor);
  }
  return stored;
}

bool contradicts(const Shape& declared, const Shape& shape) {
  Shape numbers = declared;
  for (int64_t axis = 0; numbers.has_rank() && axis < numbers.rank(); ++axis) {
    if (!numbers[axis].is_number()) numbers[axis] = {};
  }
  return surely_different(numbers, shape);
}

}  // namespace mxviz::onnx_import
