#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "base/graph/dim.h"

namespace mxviz {

using Ints = std::vector<int64_t>;

// What is known of a tensor's shape: nothing, or its rank and something about each dimension.
// An axis may be negative, counting from the end. One that is out of range throws Fault.
class Shape {
 public:
  Shape() = default;  // unknown rank
  Shape(std::initializer_list<Dim> dims) : Shape(Dims(dims)) {}
  Shape(Dims dims);
  explicit Shape(const Ints& sizes) : Shape(Dims(sizes.begin(), sizes.end())) {}
  static Shape scalar() { return Dims{}; }
  static Shape of_rank(int64_t rank, const Dim& each = {});

  bool has_rank() const { return has_rank_; }
  int64_t rank() const;                 // throws Fault unless has_rank()
  bool is_known() const;                // every dimension is a number or symbolic
  std::optional<Ints> numbers() const;  // when every dimension is a number
  Dim elements() const;

  int64_t axis(int64_t axis) const;  // from 0
  const Dim& operator[](int64_t index) const { return dims_[axis(index)]; }
  Dim& operator[](int64_t index) { return dims_[axis(index)]; }
  const Dims& dims() const { return dims_; }
  auto begin() const { return dims_.begin(); }
  auto end() const { return dims_.end(); }

  // Changed copies. Each leaves an unknown rank unknown.
  Shape slice(int64_t begin, int64_t end) const;  // as Python's [begin:end]
  Shape from(int64_t begin) const { return slice(begin, INT64_MAX); }
  Shape until(int64_t end) const { return slice(0, end); }
  Shape with(int64_t index, const Dim& dim) const;
  Shape without(int64_t index) const;
  Shape inserted(int64_t index, const Dim& dim) const;  // `index` is an axis of the result
  Shape permuted(const Ints& axes) const;

  std::string str() const;  // "1×3×?×W", "scalar", or "?" for an unknown rank

  bool operator==(const Shape& other) const = default;  // the same form, as for Dim

 private:
  Dims dims_;
  bool has_rank_ = false;
};

Shape operator+(const Shape& front, const Shape& back);  // the dimensions of both
bool surely_equal(const Shape& a, const Shape& b);
bool surely_different(const Shape& a, const Shape& b);

// `axis` counted from 0. Throws Fault outside [-rank, rank).
int64_t normal_axis(int64_t axis, int64_t rank);

}  // namespace mxviz
