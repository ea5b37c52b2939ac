#include "ops/mxnet_ops/math/typing.h"

#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/dtypes.h"

namespace mxviz::mxnet_ops::math {
namespace {

bool is_whole(DType dtype) { return !is_float(dtype); }

DType promote_mixed_signs(DType with_sign, DType without, bool mxnet2) {
  if (size_of(with_sign) > size_of(without)) return with_sign;
  switch (without) {
    case DType::uint8:
      return mxnet2 ? DType::int16 : DType::int32;
    case DType::uint16:
      return DType::int32;
    case DType::uint32:
      return DType::int64;
    default:
      throw Fault("dtype", fmt::format("no dtype holds both {} and {}", name_of(with_sign), name_of(without)));
  }
}

// Unlike NumPy, MXNet lets any float win over any integer.
DType promote(DType a, DType b, bool mxnet2) {
  if (a == b || b == DType::boolean) return a;
  if (a == DType::boolean) return b;
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  if (is_signed(a) != is_signed(b)) {
    return is_signed(a) ? promote_mixed_signs(a, b, mxnet2) : promote_mixed_signs(b, a, mxnet2);
  }
  if (size_of(a) == size_of(b)) return DType::float16;  // against bfloat16
  return size_of(a) > size_of(b) ? a : b;
}

DType quotient_type(DType a, DType b) { return is_float(a) || is_float(b) ? promote(a, b, true) : DType::float32; }

DType real_type(DType dtype) {
  if (is_float(dtype)) return dtype;
  return dtype == DType::int32 || dtype == DType::int64 ? DType::float32 : DType::float16;
}

DType type_with_scalar(DType dtype, bool whole_scalar) {
  if (is_float(dtype)) return dtype;
  if (!whole_scalar) return DType::float64;
  return dtype == DType::boolean ? DType::int64 : dtype;
}

}  // namespace

void TypeRule::infer(ShapeContext& ctx) const {
  const MaybeDType first = ctx.dtype(In(0));
  const MaybeDType last = ctx.has(In(1)) ? ctx.dtype(In(1)) : first;
  const auto promote_if = [&](bool allowed) {
    return allowed && first && last ? ctx.unify(Out(), promote(*first, *last, mxnet2)) : ctx.all_same_type();
  };
  switch (typing) {
    case Typing::same:
    case Typing::promoted:
      promote_if(typing == Typing::promoted);
      break;
    case Typing::same_float:
    case Typing::promoted_float:
      require_type(promote_if(typing == Typing::promoted_float && mxnet2), is_float, "a float");
      break;
    case Typing::same_integer:
    case Typing::promoted_integer:
      require_type(promote_if(typing == Typing::promoted_integer && mxnet2), is_whole, "an integer or bool");
      break;
    case Typing::quotient:
      if (first && last) ctx.unify(Out(), quotient_type(*first, *last));
      break;
    case Typing::real:
      infer_stated_or_same(ctx, mxnet2 && first ? MaybeDType(real_type(*first)) : std::nullopt);
      break;
    case Typing::with_scalar:
      infer_stated_or_same(ctx, first ? MaybeDType(type_with_scalar(*first, whole_scalar)) : std::nullopt);
      break;
    case Typing::comparison:
      if (!mxnet2) ctx.same_type({In(0), In(1)});
      [[fallthrough]];
    case Typing::test:
      ctx.unify(Out(), DType::boolean);
      break;
  }
}

DType TypeRule::working_type(const Emitter& out) const {
  if (typing != Typing::comparison && typing != Typing::test) return output_dtype(out);
  const DType first = out.dtype(out.input(0));
  if (out.has(In(1))) return promote(first, out.dtype(out.input(1)), mxnet2);
  return is_integer(first) && !whole_scalar ? DType::float64 : first;
}

MaybeDType read_result_type(AttrReader& attrs, std::string_view key) {
  return read_dtype(attrs, key, {"None", "float16", "float32", "float64", "int8", "int32", "int64"});
}

}  // namespace mxviz::mxnet_ops::math
