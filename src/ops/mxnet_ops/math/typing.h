// How the dtype of a result follows from those of its operands.
#pragma once

#include <string_view>

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::math {

enum class Typing : uint8_t {
  same,
  same_float,
  same_integer,      // or bool
  promoted,          // the more precise of the two
  promoted_float,    // same_float before MXNet 2
  promoted_integer,  // same_integer before MXNet 2
  quotient,          // promoted, but float32 for two integers
  real,              // the same before MXNet 2, which gives integers a float
  with_scalar,       // the same, but float64 for integers and a scalar that is not whole
  comparison,        // bool, from operands that before MXNet 2 share a dtype
  test,              // bool, from anything
};

struct TypeRule {
  Typing typing;
  bool mxnet2;
  bool whole_scalar = true;

  void infer(ShapeContext& ctx) const;
  DType working_type(const Emitter& out) const;  // what the operands are converted to
};

// The `dtype` of NumPy's statistics.
MaybeDType read_result_type(AttrReader& attrs, std::string_view key = "dtype");

}  // namespace mxviz::mxnet_ops::math
