#include "formats/weights/cursor.h"

#include <fmt/ranges.h>

namespace mxviz::weights {

size_t byte_size(DType dtype, const Ints& dims) {
  auto bytes = static_cast<int64_t>(size_of(dtype));
  for (const int64_t dim : dims) {
    if (dim < 0 || __builtin_mul_overflow(bytes, dim, &bytes)) {
      malformed("no array can have the shape {}", fmt::join(dims, "×"));
    }
  }
  return bytes;
}

std::string_view Cursor::take(size_t count) {
  if (count > remaining()) {
    throw Fault("bad-weights",
                fmt::format("{} bytes are needed at offset {}, but only {} follow", count, position_, remaining()),
                "the file is truncated or damaged; copy or download it again");
  }
  position_ += count;
  return input_.text.substr(position_ - count, count);
}

Array Cursor::array(DType dtype, const Ints& dims) {
  const std::string_view bytes = take(byte_size(dtype, dims));
  Array array(dtype, dims, std::as_bytes(std::span(bytes)), input_.owner, input_.release_pages);
  array.release_pages();  // reading its header has brought in the pages around it
  return array;
}

}  // namespace mxviz::weights
