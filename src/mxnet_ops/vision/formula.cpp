#include "mxnet_ops/vision/formula.h"

namespace mxviz::mxnet_ops::vision {

Term Term::input(Emitter& out, size_t index) {
  const Term term(out, out.input(index));
  if (!is_float(term.dtype())) Emitter::block("MXNet runs it only on floating-point data");
  if (!term.shape().is_known()) Emitter::block("the shape of an input is unknown");
  return term.dtype() == DType::float64 ? term : term.cast(DType::float32);
}

Term Term::numbers(const Floats& values, Ints dims) const {
  if (dims.empty()) dims = {std::ssize(values)};
  return other(out_->constant(Array::of_numbers(dtype(), std::move(dims), values)));
}

Term Term::positions(const Dim& count) const {
  return other(out_->emit("Range", {out_->size(0), out_->size(count), out_->size(1)})).cast(dtype());
}

Term Term::apply(std::string op, const Values& more, Attributes attributes) const {
  Values inputs{value_};
  inputs.insert(inputs.end(), more.begin(), more.end());
  return other(out_->emit(std::move(op), std::move(inputs), std::move(attributes)));
}

Term Term::column(int64_t index) const { return apply("Gather", {out_->size(index)}, {{"axis", -1}}); }

Term Term::reduce(std::string op, int64_t axis) const {
  if (op == "ReduceSum") return apply(std::move(op), {out_->ints({axis})}, {{"keepdims", 0}});
  const Attribute along = op == "ArgMax" ? Attribute("axis", axis) : Attribute("axes", Ints{axis});
  return apply(std::move(op), {}, {along, {"keepdims", 0}});
}

Term Term::rounded() const {
  const Term magnitude = (apply("Abs") + 0.5).apply("Floor");
  return magnitude * apply("Sign");
}

Term Term::items(const Term& places) const {
  const Shape from = shape();
  const Term spread = from.rank() == 2 ? places : places.unsqueeze({2}).expand(places.shape() + from.from(2));
  return apply("GatherElements", {spread}, {{"axis", 1}});
}

Term Term::largest(const Dim& count) const {
  const Term keys = dtype() == DType::boolean ? cast(DType::float32) : *this;
  return other(out_->emit("TopK", {keys, out_->sizes({count})}, {{"axis", 1}}, 2)[1]);
}

Term join(const std::vector<Term>& parts, int64_t axis) {
  Values values;
  for (const Term& part : parts) {
    if (part.shape()[axis] != 0) values.push_back(part);
  }
  return values.empty() ? parts.front() : Term(parts.front().out(), parts.front().out().concat(values, axis));
}

}  // namespace mxviz::mxnet_ops::vision
