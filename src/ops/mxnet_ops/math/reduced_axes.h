#pragma once

#include <optional>
#include <string>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::math {

// The axes that a reduction removes. Classic ones take an empty list for every axis, and never give a scalar. NumPy's
// take it for none.
struct ReducedAxes {
  Flavour flavour;
  std::optional<Ints> listed;  // nothing: all
  bool keep = false;           // they stay, of size 1
  bool exclude = false;        // it is the others that go

  // Both also read `keepdims`.
  static ReducedAxes read(AttrReader& attrs, Flavour flavour, std::string_view key = "axis");
  static ReducedAxes read_one(AttrReader& attrs, Flavour flavour);

  Ints of(int64_t rank) const;          // ascending, from 0
  Dim count(const Shape& shape) const;  // of the elements that make one result
  Shape reduced(const Shape& shape) const;
  Expr reduce(std::string op, const Expr& data) const;
  Expr mean(const Expr& data) const { return reduce("ReduceMean", data); }
  Expr sum(const Expr& data) const { return reduce("ReduceSum", data); }
  ReducedAxes kept() const { return {flavour, listed, true, exclude}; }
  std::string str() const;  // "axes 1, 2"
};

}  // namespace mxviz::mxnet_ops::math
