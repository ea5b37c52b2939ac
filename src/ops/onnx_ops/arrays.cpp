#include "ops/onnx_ops/arrays.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

namespace mxviz::onnx_ops {
namespace {

constexpr size_t kPiece = 4096;  // elements computed at a time, so that the doubles stay in the cache

struct Axis {
  int64_t length, stride;
};

// Drops axes of length 1 and merges those that continue each other, so that the innermost loop is as long as can be.
std::vector<Axis> merged_axes(const Ints& dims, const Ints& strides) {
  std::vector<Axis> axes = {{.length = 1, .stride = 1}};
  for (size_t index = 0; index < dims.size(); ++index) {
    if (dims[index] == 1) continue;
    if (axes.back().length == 1 || axes.back().stride == strides[index] * dims[index]) {
      axes.back() = {.length = axes.back().length * dims[index], .stride = strides[index]};
    } else {
      axes.push_back({.length = dims[index], .stride = strides[index]});
    }
  }
  return axes;
}

template <int64_t kWidth>
void copy_spaced(std::byte* to, const std::byte* from, Axis row) {
  for (int64_t index = 0; index < row.length; ++index) {
    std::memcpy(to + index * kWidth, from + index * row.stride * kWidth, kWidth);
  }
}

void copy_row(std::byte* to, const std::byte* from, Axis row, int64_t width) {
  if (row.stride == 1) {
    std::memcpy(to, from, row.length * width);
  } else if (width == 4) {
    copy_spaced<4>(to, from, row);
  } else if (width == 8) {
    copy_spaced<8>(to, from, row);
  } else if (width == 2) {
    copy_spaced<2>(to, from, row);
  } else {
    copy_spaced<1>(to, from, row);
  }
}

Array::Bytes gathered(const Array& source, std::vector<Axis> outer, int64_t offset, int64_t count) {
  const auto width = static_cast<int64_t>(size_of(source.dtype()));
  const Axis row = outer.back();
  outer.pop_back();
  Array::Bytes bytes(count * width);
  const std::byte* from = source.bytes().data();
  Ints position(outer.size());
  for (int64_t done = 0; done < count; done += row.length) {
    copy_row(bytes.data() + done * width, from + offset * width, row, width);
    for (size_t axis = outer.size(); axis-- > 0;) {
      offset += outer[axis].stride;
      if (++position[axis] < outer[axis].length) break;
      offset -= outer[axis].stride * outer[axis].length;
      position[axis] = 0;
    }
  }
  return bytes;
}

}  // namespace

Array computed_in_pieces(DType dtype, const Ints& dims, const std::function<void(size_t, std::span<double>)>& fill) {
  const auto count = static_cast<size_t>(count_of(dims));
  Array::Bytes bytes;
  bytes.reserve(count * size_of(dtype));
  std::vector<double> values;
  for (size_t first = 0; first < count; first += kPiece) {
    values.resize(std::min(kPiece, count - first));
    fill(first, std::span(values));
    const Array piece = Array::of_numbers(dtype, {static_cast<int64_t>(values.size())}, values);
    bytes.insert(bytes.end(), piece.bytes().begin(), piece.bytes().end());
  }
  return {dtype, dims, std::move(bytes)};
}

int64_t count_of(std::span<const int64_t> dims) { return product(Dims(dims.begin(), dims.end())).number(); }

Ints strides_of(const Ints& dims) {
  Ints strides(dims.size(), 1);
  for (size_t axis = dims.size(); axis-- > 1;) strides[axis - 1] = (Dim(strides[axis]) * dims[axis]).number();
  return strides;
}

Ints marked_axes_last(const std::vector<bool>& is_marked) {
  Ints order(is_marked.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t axis) { return std::pair<bool, int64_t>(is_marked[axis], axis); });
  return order;
}

Array strided_copy(const Array& source, const Ints& dims, int64_t offset, const Ints& strides) {
  const int64_t count = count_of(dims);
  if (count == 0) return {source.dtype(), dims, Array::Bytes{}};
  const std::vector<Axis> axes = merged_axes(dims, strides);
  if (axes.size() > 1 || axes.front().stride != 1) return {source.dtype(), dims, gathered(source, axes, offset, count)};
  return source.part(offset, dims);
}

Array transposed(const Array& source, const Ints& axes) {
  constexpr size_t kLargeBytes = size_t{1} << 20;
  const Ints old_strides = strides_of(source.dims());
  Ints dims;
  Ints strides;
  for (const int64_t axis : axes) {
    dims.push_back(source.dims()[axis]);
    strides.push_back(old_strides[axis]);
  }
  const std::vector<Axis> merged = merged_axes(dims, strides);
  // A small one at once, so that no long chain of them is left waiting.
  if (source.byte_size() < kLargeBytes || merged.size() == 1) return strided_copy(source, dims, 0, strides);
  return Array::deferred(source.dtype(), dims, [=] {
    Array::Bytes bytes = gathered(source, merged, 0, count_of(dims));
    source.release_pages();
    return bytes;
  });
}

Array broadcast_to(const Array& source, const Ints& dims) {
  if (static_cast<int64_t>(source.size()) == count_of(dims)) return source.reshaped(dims);
  Ints aligned(dims.size() - source.dims().size(), 1);
  aligned.insert(aligned.end(), source.dims().begin(), source.dims().end());
  Ints strides = strides_of(aligned);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (aligned[axis] == 1) strides[axis] = 0;
  }
  return strided_copy(source, dims, 0, strides);
}

Array copy_runs(const Array& source, const Ints& dims, std::span<const int64_t> starts, int64_t length) {
  const auto width = static_cast<int64_t>(size_of(source.dtype()));
  const std::span<const std::byte> from = source.bytes();
  Array::Bytes bytes(starts.size() * length * width);
  std::byte* to = bytes.data();
  for (const int64_t start : starts) to = std::ranges::copy(from.subspan(start * width, length * width), to).out;
  return {source.dtype(), dims, std::move(bytes)};
}

Array picked(const Array& source, const Ints& dims, std::span<const int64_t> positions) {
  return copy_runs(source, dims, positions, 1);
}

Array converted(const Array& source, DType dtype) {
  if (source.dtype() == dtype) return source;
  if (!is_float(source.dtype()) && !is_float(dtype)) return Array::of_integers(dtype, source.dims(), source.integers());
  return computed_in_pieces(dtype, source.dims(),
                            [&](size_t first, std::span<double> into) { source.read(first, into); });
}

Array map_numbers(const Array& source, DType result, double (*apply)(double)) {
  return computed_in_pieces(result, source.dims(), [&](size_t first, std::span<double> into) {
    source.read(first, into);
    std::ranges::transform(into, into.begin(), apply);
  });
}

Array zip_numbers(const Array& a, const Array& b, DType result, const Ints& dims, double (*apply)(double, double)) {
  const Array left = broadcast_to(a, dims);
  const Array right = broadcast_to(b, dims);
  std::vector<double> others;
  return computed_in_pieces(result, dims, [&](size_t first, std::span<double> into) {
    others.resize(into.size());
    left.read(first, into);
    right.read(first, others);
    std::ranges::transform(into, others, into.begin(), apply);
  });
}

Array zip_integers(const Array& a, const Array& b, DType result, const Ints& dims, int64_t (*apply)(int64_t, int64_t)) {
  Ints values = broadcast_to(a, dims).integers();
  std::ranges::transform(values, broadcast_to(b, dims).integers(), values.begin(), apply);
  return Array::of_integers(result, dims, values);
}

}  // namespace mxviz::onnx_ops
