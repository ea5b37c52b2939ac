#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <string_view>

#include "base/diag/finding.h"
#include "base/graph/array.h"
#include "base/io/input.h"

namespace mxviz::weights {

static_assert(std::endian::native == std::endian::little, "weights are used in place");

template <typename... Args>
[[noreturn]] void malformed(fmt::format_string<Args...> message, Args&&... args) {
  throw Fault("bad-weights", fmt::format(message, std::forward<Args>(args)...));
}

size_t byte_size(DType dtype, const Ints& dims);  // throws Fault for a negative size, or on overflow

// Reads through a file, and never past its end.
class Cursor {
 public:
  explicit Cursor(const io::Input& input) : input_(input) {}

  size_t remaining() const { return input_.text.size() - position_; }
  std::string_view take(size_t count);
  Array array(DType dtype, const Ints& dims);  // not copied

  template <typename T>
  T number() {
    T value;
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

 private:
  const io::Input& input_;
  size_t position_ = 0;
};

}  // namespace mxviz::weights
