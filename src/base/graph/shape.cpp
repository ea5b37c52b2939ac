#include "base/graph/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diag/finding.h"
#include "base/diag/limits.h"

namespace mxviz {

Shape::Shape(Dims dims) : dims_(std::move(dims)), has_rank_(true) {}

Shape Shape::of_rank(int64_t rank, const Dim& each) {
  // Rules build shapes of a higher rank on the way, as tile does with two axes for each.
  if (rank < 0 || rank > 2 * static_cast<int64_t>(limits::kRank)) {
    throw Fault("shape", fmt::format("a tensor cannot have {} axes", rank));
  }
  return Dims(static_cast<size_t>(rank), each);
}

int64_t Shape::rank() const {
  if (!has_rank_) throw Fault("unknown-size", "the number of axes has to be known here");
  return std::ssize(dims_);
}

bool Shape::is_known() const { return has_rank_ && std::ranges::none_of(dims_, &Dim::is_unknown); }

std::optional<Ints> Shape::numbers() const {
  if (!has_rank_ || !std::ranges::all_of(dims_, &Dim::is_number)) return std::nullopt;
  Ints sizes(dims_.size());
  std::ranges::transform(dims_, sizes.begin(), &Dim::number);
  return sizes;
}

Dim Shape::elements() const {
  if (!has_rank_) return {};
  return std::ranges::find(dims_, Dim(0)) != dims_.end() ? Dim(0) : product(dims_);
}

int64_t Shape::axis(int64_t axis) const {
  if (axis < -rank() || axis >= rank()) {
    throw Fault("shape", fmt::format("there is no axis {} in the shape {}", axis, str()));
  }
  return normal_axis(axis, rank());
}

Shape Shape::slice(int64_t begin, int64_t end) const {
  if (!has_rank_) return {};
  const auto clamped = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + rank() : index, 0, rank());
  };
  return Dims(dims_.begin() + clamped(begin), dims_.begin() + std::max(clamped(begin), clamped(end)));
}

Shape Shape::with(int64_t index, const Dim& dim) const {
  Shape result = *this;
  if (has_rank_) result[index] = dim;
  return result;
}

Shape Shape::without(int64_t index) const {
  Shape result = *this;
  if (has_rank_) result.dims_.erase(result.dims_.begin() + axis(index));
  return result;
}

Shape Shape::inserted(int64_t index, const Dim& dim) const {
  Shape result = *this;
  if (has_rank_) result.dims_.insert(result.dims_.begin() + normal_axis(index, rank() + 1), dim);
  return result;
}

Shape Shape::permuted(const Ints& axes) const {
  if (!has_rank_) return {};
  Dims dims;
  for (const int64_t index : axes) dims.push_back((*this)[index]);
  return dims;
}

std::string Shape::str() const {
  if (!has_rank_) return "?";
  if (dims_.empty()) return "scalar";
  std::string text;
  for (const Dim& dim : dims_) {
    if (!text.empty()) text += "×";
    const bool compound = dims_.size() > 1 && dim.is_printable() && dim.parts().step != Dim::Step::name;
    text += compound ? fmt::format("({})", dim.str()) : dim.str();
  }
  return text;
}

Shape operator+(const Shape& front, const Shape& back) {
  if (!front.has_rank() || !back.has_rank()) return {};
  Dims dims = front.dims();
  dims.insert(dims.end(), back.begin(), back.end());
  return dims;
}

bool surely_equal(const Shape& a, const Shape& b) { return a.is_known() && a == b; }

bool surely_different(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return false;
  return !std::ranges::equal(a, b, [](const Dim& x, const Dim& y) { return !surely_different(x, y); });
}

int64_t normal_axis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) {
    throw Fault("shape",
                fmt::format("there is no axis {} in a tensor of {} {}", axis, rank, rank == 1 ? "axis" : "axes"));
  }
  return axis < 0 ? axis + rank : axis;
}

}  // namespace mxviz
