#include <algorithm>

#include "base/io/limits.h"
#include "formats/weights/cursor.h"
#include "formats/weights/formats.h"

namespace mxviz::weights {
namespace {

void check_indices(const Array& indices, int64_t end, std::string_view what) {
  if (!is_integer(indices.dtype())) malformed("a {} has the dtype {}", what, name_of(indices.dtype()));
  indices.for_each_piece([&](const Array& piece) {
    for (size_t i = 0; i < piece.size(); ++i) {
      const int64_t index = piece.integer(i);
      if (index < 0 || index >= end) malformed("the {} {} is not below {}", what, index, end);
    }
  });
}

// `fill` copies the values into zeros.
Entry sparse_entry(Storage storage, const Ints& dims, const Array& values, std::function<void(std::byte*)> fill) {
  const auto make = [size = byte_size(values.dtype(), dims), values, fill = std::move(fill)] {
    limits::enforce(size, limits::kUnpackedBytes, "bytes of a sparse array made dense");
    Array::Bytes bytes(size);
    fill(bytes.data());
    values.release_pages();
    return bytes;
  };
  return {.storage = storage, .array = Array::deferred(values.dtype(), dims, make), .stored = values};
}

}  // namespace

Entry row_sparse_entry(const Ints& dims, const Array& values, const Array& rows) {
  if (dims.empty()) malformed("a row_sparse array has no rows");
  const size_t row_bytes = byte_size(values.dtype(), Ints(dims.begin() + 1, dims.end()));
  Ints stored_dims = dims;
  stored_dims[0] = static_cast<int64_t>(rows.size());
  if (values.byte_size() != byte_size(values.dtype(), stored_dims)) {
    malformed("{} values do not fill {} rows of a {} array", values.size(), rows.size(), Shape(dims).str());
  }
  check_indices(rows, dims[0], "row number");
  return sparse_entry(Storage::row_sparse, dims, values, [=](std::byte* dense) {
    for (size_t i = 0; i < rows.size(); ++i) {
      std::ranges::copy(values.bytes().subspan(i * row_bytes, row_bytes), dense + (rows.integer(i) * row_bytes));
    }
  });
}

Entry csr_entry(const Ints& dims, const Array& values, const Array& row_starts, const Array& columns) {
  if (dims.size() != 2) malformed("a csr array has {} dimensions, not 2", dims.size());
  const bool is_all_zeros = values.size() == 0 && row_starts.size() == 0;  // MXNet then saves no indices
  if (columns.size() != values.size() || (!is_all_zeros && row_starts.size() != static_cast<size_t>(dims[0]) + 1)) {
    malformed("the indices of a {} csr array do not fit its {} values", Shape(dims).str(), values.size());
  }
  check_indices(row_starts, static_cast<int64_t>(values.size()) + 1, "row start");
  check_indices(columns, dims[1], "column number");
  const Ints starts = row_starts.integers();
  if (!std::ranges::is_sorted(starts)) malformed("the rows of a csr array are out of order");
  const size_t width = size_of(values.dtype());
  return sparse_entry(Storage::csr, dims, values, [=](std::byte* dense) {
    for (size_t row = 0; row + 1 < starts.size(); ++row) {
      for (int64_t i = starts[row]; i < starts[row + 1]; ++i) {
        const size_t position = (row * dims[1]) + columns.integer(i);
        std::ranges::copy(values.bytes().subspan(i * width, width), dense + (position * width));
      }
    }
    columns.release_pages();
  });
}

}  // namespace mxviz::weights
