#include "ops/mxnet_ops/shared/idioms.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/diag/limits.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops {

Expr float_input(Emitter& out, size_t index) {
  const Expr input = Expr::input(out, index);
  if (!is_float(input.dtype())) {
    Emitter::block(
        fmt::format("only on floats does ONNX give its numbers, and an input is {}", name_of(input.dtype())));
  }
  return input.ready(Works::in_steps);
}

void fill_output(Emitter& out, double number, size_t index) {
  out.set_output(index, out.filled(out.shape(Out(index)), number, output_dtype(out, index)));
}

bool lower_if_empty(Emitter& out) {
  if (!is_empty(out.shape(Out()))) return false;
  fill_output(out, 0);
  return true;
}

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

Expr emit_layer(Emitter& out, const std::string& op, Values inputs, Attributes attributes) {
  return {out, emit_layer(out, op, std::move(inputs), std::move(attributes), 1).front()};
}

int64_t table_size(const Emitter& out, const Dim& elements) {
  const int64_t count = out.fixed(elements, "the size of its table of values");
  if (std::cmp_greater(count, limits::kFoldedElements)) {
    Emitter::block(fmt::format("it would take a constant of {} elements", count));
  }
  return count;
}

Expr tabulate(Emitter& out, const Shape& shape, DType dtype, const std::function<double(int64_t)>& element) {
  std::vector<double> values(table_size(out, shape.elements()));
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = element(i);
  Ints sizes;
  for (const Dim& size : shape) sizes.push_back(size.number());
  return {out, out.constant(Array::of_numbers(dtype, sizes, values))};
}

Expr padded(const Expr& data, const Ints& before, const Ints& after, double fill, const std::string& mode) {
  const Ints unpadded(data.rank() - before.size());
  const Ints pads = joined(joined(unpadded, before), joined(unpadded, after));
  if (pads == Ints(pads.size())) return data;
  const Expr wide = data.ready(Works::on_numbers);
  Values operands = {data.out().ints(pads)};
  if (mode == "constant" && fill != 0) operands.push_back(data.constant(fill).cast(wide.dtype()));
  return wide.apply("Pad", operands, mode == "constant" ? Attributes{} : Attributes{{"mode", mode}}).cast(data.dtype());
}

Expr diagonal_positions(Emitter& out, const Dim& count, const Dim& columns, int64_t k) {
  return positions(out, count, k >= 0 ? Dim(k) : -Dim(k) * columns, columns + 1);
}

Expr diagonal(const Expr& matrices, int64_t k) {
  const Shape shape = matrices.shape();
  const Dim length = max(min(shape[-2] + min(k, 0), shape[-1] - max(k, 0)), 0);
  const Expr elements = matrices.reshape(shape.until(-2) + Shape{shape[-2] * shape[-1]});
  return elements.gather(-1, diagonal_positions(matrices.out(), length, shape[-1], k));
}

}  // namespace mxviz::mxnet_ops
