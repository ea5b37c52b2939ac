#include "mxnet_ops/shared/idioms.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace mxviz::mxnet_ops {

DType output_dtype(const Emitter& out, size_t index) {
  const MaybeDType dtype = out.dtype(Out(index));
  if (!dtype) Emitter::block("the dtype of its output is unknown");
  return *dtype;
}

Value positions(Emitter& out, const Dim& count, const Dim& first, const Dim& step) {
  return out.emit("Range", {out.size(first), out.size(first + count * step), out.size(step)});
}

Value gather(Emitter& out, Value data, Value indices, int64_t axis) {
  return out.emit("Gather", {data, indices}, {{"axis", axis}});
}

Value entry(Emitter& out, Value data, int64_t axis, int64_t index) { return gather(out, data, out.size(index), axis); }

Values emit_layer(Emitter& out, const std::string& op, Values inputs, Attributes attributes, size_t outputs) {
  constexpr auto kRunInFloat64 =
      std::to_array<std::string_view>({"LeakyRelu", "MaxPool", "PRelu", "Relu", "Sigmoid", "Tanh"});
  if (out.facts(inputs.front()).dtype != DType::float64 || std::ranges::count(kRunInFloat64, op) != 0) {
    return out.emit(op, std::move(inputs), std::move(attributes), outputs);
  }
  out.caveat(Severity::warning, fmt::format("{} is computed in float32, as ONNX Runtime lacks it in float64", op));
  for (Value& input : inputs) {
    if (input.present() && out.dtype(input) == DType::float64) input = out.cast(input, DType::float32);
  }
  Values results = out.emit(op, std::move(inputs), std::move(attributes), outputs);
  for (Value& result : results) result = out.cast(result, DType::float64);
  return results;
}

Value emit_layer(Emitter& out, const std::string& op, Values inputs, Attributes attributes) {
  return emit_layer(out, op, std::move(inputs), std::move(attributes), 1).front();
}

}  // namespace mxviz::mxnet_ops
