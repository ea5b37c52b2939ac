#include "ops/mxnet_ops/shared/dtypes.h"

#include <limits>

#include "base/diag/mention.h"

namespace mxviz::mxnet_ops {

void infer_stated_or_same(ShapeContext& ctx, MaybeDType stated) {
  if (stated) {
    ctx.unify(Out(), stated);
  } else {
    ctx.same_type({In(0), Out()});
  }
}

void unify_all_types(ShapeContext& ctx, DType dtype) {
  for (size_t i = 0; i < ctx.input_count(); ++i) ctx.unify(In(i), dtype);
  for (size_t i = 0; i < ctx.output_count(); ++i) ctx.unify(Out(i), dtype);
}

void require_type(MaybeDType dtype, bool (*allowed)(DType), std::string_view wanted) {
  if (dtype && !allowed(*dtype)) {
    throw Fault("dtype", fmt::format("the dtype is {}, but must be {}", name_of(*dtype), wanted),
                "put a Cast before it, or give the input another " + mention(option::dtypes));
  }
}

DType output_dtype(const Emitter& out, size_t index) {
  const MaybeDType dtype = out.dtype(Out(index));
  if (!dtype) Emitter::block("the dtype of its output is unknown");
  return *dtype;
}

double largest_of(DType dtype) {
  constexpr double kLargestHalf = 65504;
  if (dtype == DType::float16) return kLargestHalf;
  return dtype == DType::float64 ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
}

}  // namespace mxviz::mxnet_ops
