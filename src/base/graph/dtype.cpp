#include "base/graph/dtype.h"

#include <array>

namespace mxviz {
namespace {

enum class Kind : uint8_t { floating, signed_integer, unsigned_integer, truth };

struct Traits {
  std::string_view name;
  size_t size;
  Kind kind;
};

constexpr std::array<Traits, 13> kTraits{{
    {"float32", 4, Kind::floating},
    {"float64", 8, Kind::floating},
    {"float16", 2, Kind::floating},
    {"uint8", 1, Kind::unsigned_integer},
    {"int32", 4, Kind::signed_integer},
    {"int8", 1, Kind::signed_integer},
    {"int64", 8, Kind::signed_integer},
    {"bool", 1, Kind::truth},
    {"int16", 2, Kind::signed_integer},
    {"uint16", 2, Kind::unsigned_integer},
    {"uint32", 4, Kind::unsigned_integer},
    {"uint64", 8, Kind::unsigned_integer},
    {"bfloat16", 2, Kind::floating},
}};

const Traits& traits_of(DType dtype) { return kTraits[static_cast<size_t>(dtype)]; }

}  // namespace

std::string_view name_of(DType dtype) { return traits_of(dtype).name; }

MaybeDType dtype_named(std::string_view name) {
  for (size_t code = 0; code < kTraits.size(); ++code) {
    if (kTraits[code].name == name) return static_cast<DType>(code);
  }
  return std::nullopt;
}

MaybeDType dtype_of_code(int64_t mxnet_code) {
  if (mxnet_code < 0 || mxnet_code >= std::ssize(kTraits)) return std::nullopt;
  return static_cast<DType>(mxnet_code);
}

size_t size_of(DType dtype) { return traits_of(dtype).size; }

bool is_float(DType dtype) { return traits_of(dtype).kind == Kind::floating; }

bool is_integer(DType dtype) { return !is_float(dtype) && dtype != DType::boolean; }

bool is_signed(DType dtype) { return is_float(dtype) || traits_of(dtype).kind == Kind::signed_integer; }

}  // namespace mxviz
