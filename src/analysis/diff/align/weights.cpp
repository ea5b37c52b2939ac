#include "analysis/diff/align/weights.h"

#include <algorithm>
#include <cstring>

namespace mxviz::diff {
namespace {

// Not as doubles, in which 2^60 and 2^60 + 1 are one number. A single element stands for as many as the other has.
bool same_integers(const Array& a, const Array& b) {
  for (size_t i = 0; i < std::max(a.size(), b.size()) && a.size() > 0 && b.size() > 0; ++i) {
    if (a.integer(a.size() == 1 ? 0 : i) != b.integer(b.size() == 1 ? 0 : i)) return false;
  }
  return true;
}

}  // namespace

Weights::Weights(Array array, const Shape& seen)
    : array_(std::move(array)),
      dims_(seen.numbers().value_or(array_.dims())),
      size_(Shape(dims_).elements().number()),
      tolerance_(tolerance_of(array_.dtype())) {
  if (array_.size() != 1 && array_.size() != size_) dims_ = array_.dims(), size_ = array_.size();
}

Weights Weights::of_operand(const Form& form, const Term& reader, const Operand& constant) {
  Weights weights(form[constant].value.value(), constant.shape);
  if (reader.is_exact) weights.tolerance_ = 0;
  return weights;
}

Weights Weights::of_layer(const Form& form, const Term& layer, bool scaled) {
  const Operand& operand = layer.operands[1];
  Weights weights(form[operand].value.value(), operand.shape);
  if (weights.size_ == 0 || weights.dims_.size() < 2) return weights;
  weights.transposed_ = layer.weights_transposed;
  weights.row_size_ = weights.size_ / weights.dims_[0];
  if (layer.op == "ConvTranspose") {
    weights.channels_per_group_ = weights.dims_[1];
    weights.rows_per_group_ = weights.dims_[0] / *find_value<int64_t>(layer.attributes, "group") * weights.dims_[1];
    weights.row_size_ /= weights.dims_[1];
  }
  if (!scaled) return weights;
  const Affine input{.scale = layer.input_scale};
  weights.scale_ = input.scale.size() == 1 ? input.then(layer.affine).scale : layer.affine.scale;
  if (input.scale.size() == 1) return weights;
  weights.input_scale_ = input.scale;
  weights.rows_per_input_group_ = std::max<size_t>(weights.dims_[0] * weights.dims_[1] / input.scale.size(), 1);
  return weights;
}

size_t Weights::channel_of_row(size_t row) const {
  return rows_per_group_ == 0 ? row : row / rows_per_group_ * channels_per_group_ + row % channels_per_group_;
}

double Weights::input_factor(size_t row, size_t column) const {
  if (input_scale_.size() == 1) return 1;
  const size_t channel = row / rows_per_input_group_ * dims_[1] + column / (row_size_ / dims_[1]);
  return input_scale_[channel % input_scale_.size()];
}

double Weights::operator[](size_t index) const {
  const size_t row = index / row_size_, column = index % row_size_;
  if (transposed_) index = column * dims_[0] + row;
  return array_.number(array_.size() == 1 ? 0 : index) * at(scale_, channel_of_row(row)) * input_factor(row, column);
}

void Weights::read(size_t first, std::span<double> into) const {
  const size_t first_row = first / row_size_, rows = into.size() / row_size_;
  if (array_.size() == 1) {
    std::ranges::fill(into, array_.number(0));
  } else if (transposed_) {
    std::vector<double> column(rows);
    for (size_t k = 0; k < row_size_; ++k) {
      array_.read(k * dims_[0] + first_row, column);
      for (size_t row = 0; row < rows; ++row) into[row * row_size_ + k] = column[row];
    }
  } else {
    array_.read(first, into);
  }
  for (size_t i = 0; input_scale_.size() > 1 && i < into.size(); ++i) {
    into[i] *= input_factor(first_row + i / row_size_, i % row_size_);
  }
  if (scale_ == PerChannel{1}) return;
  for (size_t row = 0; row < rows; ++row) {
    const double factor = at(scale_, channel_of_row(first_row + row));
    for (double& value : into.subspan(row * row_size_, row_size_)) value *= factor;
  }
}

bool stored_alike(const Weights& a, const Weights& b) {
  if (a.transposed_ != b.transposed_ || a.array_.dtype() != b.array_.dtype() || a.array_.size() != b.array_.size() ||
      a.scale_.size() != b.scale_.size() || a.rows_per_group_ != b.rows_per_group_) {
    return false;
  }
  const auto first = a.array_.bytes(), second = b.array_.bytes();
  const Closeness same(a, b);
  return std::ranges::equal(a.scale_, b.scale_, same) && std::ranges::equal(a.input_scale_, b.input_scale_, same) &&
         (first.empty() || std::memcmp(first.data(), second.data(), first.size()) == 0);
}

Closeness::Closeness(const Weights& a, const Weights& b)
    : tolerance_(a.tolerance() == 0 || b.tolerance() == 0 ? 0 : std::max(a.tolerance(), b.tolerance())) {
  // Below its smallest normal number, a type has fewer digits.
  constexpr double kSmallestHalf = 0x1p-14, kSmallestFloat = std::numeric_limits<float>::min();
  const bool half = a.stored().dtype() == DType::float16 || b.stored().dtype() == DType::float16;
  smallest_ = half ? kSmallestHalf : kSmallestFloat;
}

bool all_pieces(const Weights& a, const Weights& b,
                const std::function<bool(size_t, std::span<const double>, std::span<const double>)>& visit) {
  constexpr size_t kPiece = 4096, kRowsPerPiece = 16;  // a transposed piece should use whole cache lines
  const size_t row = std::max(a.row_size(), b.row_size());
  std::vector<double> first, second;
  // The first piece is one row, since most weights that differ do so at once.
  for (size_t done = 0, rows = 1; done < a.size(); done += first.size(), rows = std::max(kRowsPerPiece, kPiece / row)) {
    first.resize(std::min(rows * row, a.size() - done));
    second.resize(first.size());
    a.read(done, first);
    b.read(done, second);
    if (!visit(done, first, second)) return false;
  }
  return true;
}

bool same_numbers(const Weights& a, const Weights& b) {
  const bool are_fills = a.stored().size() == 1 && b.stored().size() == 1;
  if (!are_fills && a.size() != b.size()) return false;
  if (!is_float(a.stored().dtype()) && !is_float(b.stored().dtype())) return same_integers(a.stored(), b.stored());
  if (are_fills && (a.size() != b.size() || a.row_size() == 1)) return Closeness(a, b)(a[0], b[0]);
  if (stored_alike(a, b)) return true;
  const Closeness same(a, b);
  return all_pieces(a, b, [&](size_t, std::span<const double> first, std::span<const double> second) {
    return std::ranges::equal(first, second, same);
  });
}

}  // namespace mxviz::diff
