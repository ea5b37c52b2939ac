// Sorting with TopK. ONNX promises that it puts the earlier of equals first, but OpenVINO and MNN do not keep that.
#pragma once

#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops {

enum class Order : uint8_t { ascending, descending };
struct Ranking {
  Expr values, places;
};

// The `count` largest or smallest elements along an axis (from 0), in order. Equal ones come in any order.
Ranking first_in_order(const Expr& data, int64_t axis, const Dim& count, Order order);
// The same with the earlier of equals first, in every runtime. It takes up to four TopK.
Ranking first_in_stable_order(const Expr& data, int64_t axis, const Dim& count, Order order);
// The places of the true elements and then of the others, each in order, `count` in all.
Expr true_first(const Expr& truths, int64_t axis, const Dim& count);

}  // namespace mxviz::mxnet_ops
