#pragma once

#include <optional>
#include <string>

#include "mxnet_ops/definition.h"
#include "mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops::math {

// Classic reductions take an empty list for every axis and never give a scalar. NumPy's take it for none.
enum class Convention : uint8_t { classic, numpy };

// The axes that a reduction removes.
struct Axes {
  Convention convention;
  std::optional<Ints> listed;  // nothing: all
  bool keep = false;           // they stay, of size 1
  bool exclude = false;        // it is the others that go

  // Both also read `keepdims`.
  static Axes read(AttrReader& attrs, Convention convention, std::string_view key = "axis");
  static Axes read_one(AttrReader& attrs, Convention convention);

  Ints of(int64_t rank) const;          // ascending, from 0
  Dim count(const Shape& shape) const;  // of the elements that make one result
  Shape reduced(const Shape& shape) const;
  Term reduce(std::string op, const Term& data) const;
  Term mean(const Term& data) const { return reduce("ReduceMean", data); }
  Term sum(const Term& data) const { return reduce("ReduceSum", data); }
  Axes kept() const { return {convention, listed, true, exclude}; }
  std::string str() const;  // "axes 1, 2"
};

Shape sizes_at(const Shape& shape, const Ints& axes);
Shape at_least_vector(const Shape& shape);
bool is_empty(const Shape& shape);  // surely has no elements

}  // namespace mxviz::mxnet_ops::math
