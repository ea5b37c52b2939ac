#include "ops/mxnet_ops/neural/support.h"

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

void type_like_data_by_default(ShapeContext& ctx, Port port) {
  if (!ctx.dtype(port)) ctx.unify(port, ctx.dtype(In(0)));
}

}  // namespace mxviz::mxnet_ops::neural
