// The values of a weight or another constant.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/graph/dtype.h"
#include "base/graph/shape.h"

namespace mxviz {

// A constant tensor: dense, row-major, little-endian, perhaps unaligned. Immutable, so copies share their bytes.
class Array {
 public:
  using Bytes = std::vector<std::byte>;
  using PageRelease = std::function<void(std::span<const std::byte>)>;

  // Each throws Fault when the data does not fit `dims`.
  Array(DType dtype, Ints dims, Bytes bytes);
  // Bytes that live elsewhere, such as in a mapped file, for as long as `owner` does. `release` is told which of them
  // need not stay in memory.
  Array(DType dtype, Ints dims, std::span<const std::byte> bytes, std::shared_ptr<const void> owner,
        PageRelease release = nullptr);
  // Bytes that are made on first use, for arrays that are stored sparse or compressed.
  static Array deferred(DType dtype, Ints dims, std::function<Bytes()> make);
  // These convert as a C cast does, but saturate where that is undefined.
  static Array of_numbers(DType dtype, Ints dims, std::span<const double> values);
  static Array of_integers(DType dtype, Ints dims, std::span<const int64_t> values);

  DType dtype() const { return dtype_; }
  const Ints& dims() const { return dims_; }
  Shape shape() const { return Shape(dims_); }
  size_t size() const { return size_; }
  size_t byte_size() const { return size_ * size_of(dtype_); }
  std::span<const std::byte> bytes() const;

  double number(size_t index) const;
  int64_t integer(size_t index) const;
  void read(size_t first, std::span<double> into) const;  // for going through large arrays piece by piece
  std::vector<double> numbers() const;
  Ints integers() const;

  Array reshaped(Ints dims) const;
  Array part(size_t first, Ints dims) const;  // the elements from `first` on, not copied

  // Reads the whole array once and keeps none of it in memory. The pieces have one axis, and come in order.
  void for_each_piece(const std::function<void(const Array& piece)>& visit) const;
  // Lets bytes that lie in a mapped file leave memory. They come back if they are read again.
  void release_pages() const;

  bool operator==(const Array& other) const;  // bit for bit

 private:
  struct Storage;
  Array(DType dtype, Ints dims, std::shared_ptr<Storage> storage);
  // If the bytes are yet to be made, they are made for the copy alone, and go with it.
  Array transient() const;

  DType dtype_;
  Ints dims_;
  size_t size_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace mxviz
