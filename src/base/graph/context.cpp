#include "base/graph/context.h"

#include <algorithm>
#include <span>

namespace mxviz {
namespace {

// Gathers what the ports know, then hands the whole of it to each.
template <typename Fact>
Fact share(ShapeContext& ctx, std::span<const Port> ports) {
  Fact known;
  for (const Port port : ports) known = ctx.unify(port, known);
  for (const Port port : ports) ctx.unify(port, known);
  return known;
}

std::vector<Port> all_ports(const NodeFacts& facts) {
  std::vector<Port> ports;
  ports.reserve(facts.input_count() + facts.output_count());
  for (size_t i = 0; i < facts.input_count(); ++i) ports.push_back(In(i));
  for (size_t i = 0; i < facts.output_count(); ++i) ports.push_back(Out(i));
  return ports;
}

// Of two sizes that are not surely incompatible.
Dim broadcast_size(const Dim& a, const Dim& b) {
  if (a == 1 || a == b) return b;
  if (b == 1) return a;
  if (a.is_number() || b.is_number()) return a.is_number() ? a : b;
  return max(a, b);
}

}  // namespace

bool NodeFacts::has(Port port) const {
  if (port.is_output) return port.index < output_count();
  return port.index < input_count() && node().inputs[port.index].present();
}

Shape NodeFacts::in_mode(const Shape& shape) const {
  return !numpy_mode() && shape == Shape::scalar() ? Shape{1} : shape;
}

Shape ShapeContext::same_shape(std::initializer_list<Port> ports) { return share<Shape>(*this, ports); }

MaybeDType ShapeContext::same_type(std::initializer_list<Port> ports) { return share<MaybeDType>(*this, ports); }

Shape ShapeContext::all_same_shape() { return share<Shape>(*this, all_ports(*this)); }

MaybeDType ShapeContext::all_same_type() { return share<MaybeDType>(*this, all_ports(*this)); }

Shape ShapeContext::broadcast(const Shape& a, const Shape& b) const {
  if (!a.has_rank() || !b.has_rank()) return {};
  Shape result = Shape::of_rank(std::max(a.rank(), b.rank()));
  for (int64_t axis = -result.rank(); axis < 0; ++axis) {
    const Dim left = -axis <= a.rank() ? a[axis] : 1;
    const Dim right = -axis <= b.rank() ? b[axis] : 1;
    if (surely_different(left, right) && surely_different(left, 1) && surely_different(right, 1)) {
      fail("the shapes {} and {} cannot be broadcast together: {} against {} on axis {}", a.str(), b.str(), left.str(),
           right.str(), result.axis(axis));
    }
    result[axis] = broadcast_size(left, right);
  }
  return result;
}

Dim ShapeContext::divide_evenly(const Dim& size, const Dim& parts, std::string_view what) {
  Dim each = size / parts;
  if (surely_different(each * parts, size)) {
    fail("{} ({}) cannot be divided into {} equal parts", what, size.str(), parts.str());
  }
  same(each * parts, size, what);
  return each;
}

}  // namespace mxviz
