#include "analysis/rewrite/sizes.h"

#include <utility>

namespace mxviz {

void Sizes::remember(const Dim& dim, const Carrier& carrier) {
  const auto earlier = carriers_.find(dim);
  journal_.emplace_back(dim, earlier == carriers_.end() ? std::nullopt : std::optional(earlier->second));
  carriers_[dim] = carrier;
}

void Sizes::notice(Value value, const Shape& shape) {
  for (int64_t axis = 0; axis < std::ssize(shape.dims()); ++axis) {
    const Dim& dim = shape[axis];
    if (dim.is_symbolic() && !carriers_.contains(dim)) remember(dim, {.tensor = value, .axis = axis});
  }
}

void Sizes::leave_body(size_t entered) {
  for (; journal_.size() > entered; journal_.pop_back()) {
    const auto& [dim, replaced] = journal_.back();
    if (replaced) {
      carriers_[dim] = *replaced;
    } else {
      carriers_.erase(dim);
    }
  }
}

Value Sizes::write(const Dims& dims, Emitter& out) {
  Values pieces;
  Ints numbers;
  for (const Dim& dim : dims) {
    if (dim.is_number()) {
      numbers.push_back(dim.number());
      continue;
    }
    if (!numbers.empty()) pieces.push_back(out.ints(std::exchange(numbers, {})));
    pieces.push_back(write_one(dim, out));
  }
  if (!numbers.empty() || pieces.empty()) pieces.push_back(out.ints(numbers));
  return out.concat(pieces, 0);
}

Value Sizes::write_one(const Dim& dim, Emitter& out) {
  if (dim.is_number()) return out.ints({dim.number()});
  const auto found = carriers_.find(dim);
  Carrier carrier = found == carriers_.end() ? Carrier{} : found->second;
  if (carrier.size.present()) return carrier.size;
  carrier.size = carrier.tensor.present()
                     ? out.emit("Gather", {out.emit("Shape", {carrier.tensor}), out.ints({carrier.axis})})
                     : compute(dim, out);
  remember(dim, carrier);
  return carrier.size;
}

Value Sizes::compute(const Dim& dim, Emitter& out) {
  const auto [step, left, right] = dim.parts();
  if (step == Dim::Step::name) Emitter::block("it needs a size that is unknown");
  Value a = write_one(left, out);
  const Value b = write_one(right, out);
  if (step == Dim::Step::add) return out.emit("Add", {a, b});
  if (step == Dim::Step::multiply) return out.emit("Mul", {a, b});
  if (step != Dim::Step::floor_divide) return out.emit(step == Dim::Step::min ? "Min" : "Max", {a, b});
  // Div rounds towards zero, which is down only when nothing is negative.
  if (!surely_at_most(0, left) || !surely_at_most(0, right)) a = out.emit("Sub", {a, out.emit("Mod", {a, b})});
  return out.emit("Div", {a, b});
}

}  // namespace mxviz
