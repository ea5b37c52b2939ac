#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace mxviz {

// The values are MXNet's type codes.
enum class DType : uint8_t {
  float32,
  float64,
  float16,
  uint8,
  int32,
  int8,
  int64,
  boolean,
  int16,
  uint16,
  uint32,
  uint64,
  bfloat16,
};
using MaybeDType = std::optional<DType>;

std::string_view name_of(DType dtype);  // NumPy's spelling: "float32", "bool"
MaybeDType dtype_named(std::string_view name);
MaybeDType dtype_of_code(int64_t mxnet_code);

size_t size_of(DType dtype);
bool is_float(DType dtype);
bool is_integer(DType dtype);  // not bool
bool is_signed(DType dtype);   // floats too

}  // namespace mxviz
