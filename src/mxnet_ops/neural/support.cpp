#include "mxnet_ops/neural/support.h"

#include <algorithm>
#include <limits>

#include "mxnet_ops/shared/inference.h"

namespace mxviz::mxnet_ops::neural {
namespace {

Shape common_part(Shape a, const Shape& b) {
  for (int64_t axis = 0; axis < a.rank(); ++axis) {
    if (a[axis] != b[axis]) a[axis] = {};
  }
  return a;
}

}  // namespace

std::string contrib_names(std::string_view stem) { return fmt::format("_contrib_{0} _npx_{0}", stem); }

std::vector<InputPort> data_and_weights(std::string_view weights) {
  std::vector<InputPort> ports = data_inputs(weights);
  for (InputPort& port : ports) port.slot = Slot::weight;
  ports.insert(ports.begin(), {.name = "data"});
  return ports;
}

void unify_one_of(ShapeContext& ctx, Port port, const std::vector<Shape>& shapes) {
  const Shape known = ctx.shape(port);
  Shape agreed;
  for (const Shape& shape : shapes) {
    if (!known.has_rank() || !shape.has_rank() || surely_different(shape, known)) continue;
    agreed = agreed.has_rank() ? common_part(agreed, shape) : shape;
  }
  ctx.unify(port, agreed.has_rank() ? agreed : shapes.front());
}

Shape infer_concatenation(ShapeContext& ctx, size_t count, int64_t axis) {
  Shape output = ctx.shape(Out());
  for (size_t i = 0; i < count; ++i) output = ctx.unify(Out(), ctx.shape(In(i)).with(axis, {}));
  if (!output.has_rank()) return output;
  Dim total = 0;
  for (size_t i = 0; i < count; ++i) total = total + ctx.unify(In(i), output.with(axis, {}))[axis];
  return ctx.unify(Out(), output.with(axis, total));
}

void unify_all_types(ShapeContext& ctx, DType dtype) {
  for (size_t i = 0; i < ctx.input_count(); ++i) ctx.unify(In(i), dtype);
  for (size_t i = 0; i < ctx.output_count(); ++i) ctx.unify(Out(i), dtype);
}

void type_like_data_by_default(ShapeContext& ctx, Port port) {
  if (!ctx.dtype(port)) ctx.unify(port, ctx.dtype(In(0)));
}

Shape ranked_input(const Emitter& out, size_t index) { return out.shape(In(index)).until(out.rank(out.input(index))); }

double lowest_of(DType dtype) {
  constexpr double kLowestHalf = -65504;
  if (dtype == DType::float16) return kLowestHalf;
  return dtype == DType::float64 ? std::numeric_limits<double>::lowest() : std::numeric_limits<float>::lowest();
}

Value along_axis(Emitter& out, Value vector, int64_t axis, int64_t rank) {
  return out.unsqueeze(vector, axes_between(1, rank - normal_axis(axis, rank)));
}

Value with_scalar(Emitter& out, std::string op, Value value, double scalar) {
  return out.emit(std::move(op), {value, out.scalar_like(scalar, value)});
}

Value with_size(Emitter& out, std::string op, Value value, const Dim& size) {
  return out.emit(std::move(op), {value, out.cast(out.size(size), out.dtype(value))});
}

Value sum_over(Emitter& out, Value value, const Ints& axes, bool keep_axes) {
  if (axes.empty()) return value;
  return out.emit("ReduceSum", {value, out.ints(axes)}, {{"keepdims", keep_axes}});
}

Value pad_last_axes(Emitter& out, Value value, const Ints& before, const Ints& after, double fill) {
  const int64_t rank = out.rank(value);
  Ints pads(2 * rank);
  std::ranges::copy_backward(before, pads.begin() + rank);
  std::ranges::copy_backward(after, pads.end());
  if (std::ranges::count(pads, 0) == std::ssize(pads)) return value;
  Values inputs = {value, out.ints(pads)};
  if (fill != 0) inputs.push_back(out.scalar_like(fill, value));
  return out.emit("Pad", inputs);
}

Values scan(Emitter& out, const Values& states, const Values& sequences, size_t stacked, bool backwards,
            std::function<Values(const Values&)> step) {
  Emitter::Body body{.name = "body", .write = std::move(step)};
  for (const Value state : states) body.parameters.push_back({.shape = out.shape(state), .dtype = out.dtype(state)});
  Values inputs = states;
  for (const Value sequence : sequences) {
    body.parameters.push_back({.shape = out.shape(sequence).from(1), .dtype = out.dtype(sequence)});
    inputs.push_back(sequence);
  }
  Attributes attributes = {{"num_scan_inputs", sequences.size()}};
  if (backwards) {
    attributes.emplace_back("scan_input_directions", Ints(sequences.size(), 1));
    attributes.emplace_back("scan_output_directions", Ints(stacked, 1));
  }
  return out.emit("Scan", inputs, attributes, states.size() + stacked, {body});
}

}  // namespace mxviz::mxnet_ops::neural
