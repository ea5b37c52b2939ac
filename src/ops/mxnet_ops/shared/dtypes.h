// Rules for dtypes that several families follow.
#pragma once

#include <string_view>

#include "base/graph/emitter.h"

namespace mxviz::mxnet_ops {

// The output has `stated` if there is one, else the first input's dtype, in both directions.
void infer_stated_or_same(ShapeContext& ctx, MaybeDType stated);
void unify_all_types(ShapeContext& ctx, DType dtype);
// Throws Fault when `dtype` is known and not `allowed`. `wanted` says what is: "a float".
void require_type(MaybeDType dtype, bool (*allowed)(DType), std::string_view wanted);

DType output_dtype(const Emitter& out, size_t index = 0);  // blocks the export when it is unknown
double largest_of(DType dtype);                            // the largest finite number of a floating-point type

}  // namespace mxviz::mxnet_ops
