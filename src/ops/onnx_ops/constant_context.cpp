#include "ops/onnx_ops/constant_context.h"

namespace mxviz::onnx_ops {

ConstantContext::ConstantContext(const Node& node, std::span<const Array* const> inputs)
    : node_(node), inputs_(node.inputs.size()), outputs_(node.outputs.size()) {
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (!node.inputs[index].present()) continue;
    const Array* value = index < inputs.size() ? inputs[index] : nullptr;
    if (!value) fail("input {} is not a constant", index);
    inputs_[index] = {.shape = value->shape(), .dtype = value->dtype(), .value = *value};
  }
}

const TensorFacts& ConstantContext::facts(Port port) const {
  static const TensorFacts nothing;
  const std::vector<TensorFacts>& side = port.is_output ? outputs_ : inputs_;
  return port.index < side.size() ? side[port.index] : nothing;
}

Shape ConstantContext::unify(Port port, const Shape& shape) {
  if (!has(port)) return shape;
  Shape& known = at(port).shape;
  if (surely_different(known, shape)) fail("{} is not {}", known.str(), shape.str());
  if (!known.numbers() && shape.has_rank()) known = shape;
  return known;
}

MaybeDType ConstantContext::unify(Port port, MaybeDType dtype) {
  if (!has(port)) return dtype;
  MaybeDType& known = at(port).dtype;
  if (known && dtype && known != dtype) fail("{} is not {}", name_of(*known), name_of(*dtype));
  if (!known) known = dtype;
  return known;
}

Dim ConstantContext::same(const Dim& a, const Dim& b, std::string_view what) {
  if (surely_different(a, b)) fail("{} is both {} and {}", what, a.str(), b.str());
  return a.is_unknown() ? b : a;
}

}  // namespace mxviz::onnx_ops
