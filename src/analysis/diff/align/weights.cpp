#include "analysis/diff/align/weights.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace mxviz::diff {
namespace {

// Not as doubles, in which 2^60 and 2^60 + 1 are one number. A single element stands for as many as the other has.
bool same_integers(const Array& a, const Array& b) {
  if (a.size() == 0 || b.size() == 0) return true;

  const auto element = [](const Array& array, size_t index) { return array.integer(array.size() == 1 ? 0 : index); };
  for (size_t index = 0; index < std::max(a.size(), b.size()); ++index) {
    if (element(a, index) != element(b, index)) return false;
  }
  return true;
}

// Below this, a type has fewer digits, so an error there is no smaller than at this number.
double smallest_normal_number(const Weights& a, const Weights& b) {
  constexpr double kInFloat16 = 0x1p-14;
  constexpr double kInFloat32 = std::numeric_limits<float>::min();
  const bool has_float16 = a.stored().dtype() == DType::float16 || b.stored().dtype() == DType::float16;
  return has_float16 ? kInFloat16 : kInFloat32;
}

}  // namespace

Weights::Weights(Array array, const Shape& view)
    : array_(std::move(array)),
      dims_(view.numbers().value_or(array_.dims())),
      size_(Shape(dims_).elements().number()),
      tolerance_(tolerance_of(array_.dtype())) {
  const bool view_fits = is_fill() || array_.size() == size_;
  if (!view_fits) {
    dims_ = array_.dims();
    size_ = array_.size();
  }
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

  weights.cut_into_rows(layer);
  if (scaled) weights.take_scales(layer);
  return weights;
}

void Weights::cut_into_rows(const Term& layer) {
  transposed_ = layer.weights_transposed;
  row_size_ = size_ / dims_[0];
  if (layer.op != "ConvTranspose") return;

  const int64_t inputs_per_group = dims_[0] / layer.attribute<int64_t>("group");
  channels_per_group_ = dims_[1];
  rows_per_group_ = inputs_per_group * channels_per_group_;
  row_size_ /= channels_per_group_;
}

void Weights::take_scales(const Term& layer) {
  // One factor on the whole input is the same as one on the whole output.
  if (layer.input_scale.size() == 1) {
    scale_ = Affine{.scale = layer.input_scale}.then(layer.affine).scale;
    return;
  }
  scale_ = layer.affine.scale;
  input_scale_ = layer.input_scale;

  // Weights of 8×3×5×5 on 6 input channels are two groups. Rows 0 to 3 read channels 0 to 2, and the rest read 3 to 5.
  rows_per_input_group_ = std::max<size_t>(dims_[0] * dims_[1] / input_scale_.size(), 1);
}

double Weights::output_factor(size_t row) const {
  if (rows_per_group_ == 0) return at(scale_, row);

  const size_t group = row / rows_per_group_;
  return at(scale_, group * channels_per_group_ + row % channels_per_group_);
}

double Weights::input_factor(size_t row, size_t column) const {
  if (input_scale_.size() == 1) return 1;

  const size_t inputs_per_group = dims_[1];
  const size_t kernel_size = row_size_ / inputs_per_group;
  const size_t group = row / rows_per_input_group_;
  const size_t channel = group * inputs_per_group + column / kernel_size;
  return input_scale_[channel % input_scale_.size()];
}

double Weights::operator[](size_t index) const {
  const size_t row = index / row_size_;
  const size_t column = index % row_size_;
  const size_t stored_index = transposed_ ? column * dims_[0] + row : index;
  const double number = array_.number(is_fill() ? 0 : stored_index);
  return number * output_factor(row) * input_factor(row, column);
}

void Weights::read_unscaled(size_t first, std::span<double> into) const {
  if (is_fill()) {
    std::ranges::fill(into, array_.number(0));
    return;
  }
  if (!transposed_) {
    array_.read(first, into);
    return;
  }

  // What is a column here lies in one run in the array.
  const size_t first_row = first / row_size_;
  const size_t row_count = into.size() / row_size_;
  std::vector<double> run(row_count);
  for (size_t column = 0; column < row_size_; ++column) {
    array_.read(column * dims_[0] + first_row, run);
    for (size_t row = 0; row < row_count; ++row) into[row * row_size_ + column] = run[row];
  }
}

void Weights::read(size_t first, std::span<double> into) const {
  read_unscaled(first, into);

  const size_t first_row = first / row_size_;
  if (input_scale_.size() > 1) {
    for (size_t i = 0; i < into.size(); ++i) into[i] *= input_factor(first_row + i / row_size_, i % row_size_);
  }

  const bool is_unscaled = scale_.size() == 1 && scale_[0] == 1;
  if (is_unscaled) return;
  const size_t row_count = into.size() / row_size_;
  for (size_t row = 0; row < row_count; ++row) {
    const double factor = output_factor(first_row + row);
    for (double& value : into.subspan(row * row_size_, row_size_)) value *= factor;
  }
}

bool stored_alike(const Weights& a, const Weights& b) {
  const bool same_layout = a.transposed_ == b.transposed_ && a.rows_per_group_ == b.rows_per_group_ &&
                           a.array_.dtype() == b.array_.dtype() && a.array_.size() == b.array_.size();
  if (!same_layout) return false;

  const Closeness are_close(a, b);
  if (!std::ranges::equal(a.scale_, b.scale_, are_close)) return false;
  if (!std::ranges::equal(a.input_scale_, b.input_scale_, are_close)) return false;

  return a.array_.reshaped(b.array_.dims()) == b.array_;
}

Closeness::Closeness(const Weights& a, const Weights& b)
    : tolerance_(shared_tolerance(a.tolerance(), b.tolerance())), least_size_(smallest_normal_number(a, b)) {}

bool all_pieces(const Weights& a, const Weights& b, const PieceVisitor& visit) {
  constexpr size_t kElementsPerPiece = 4096;
  constexpr size_t kLeastRowsPerPiece = 16;  // so that a transposed piece uses whole cache lines
  const size_t row_size = std::max(a.row_size(), b.row_size());

  std::vector<double> first;
  std::vector<double> second;
  size_t done = 0;
  size_t rows = 1;  // the first piece is small, since most weights that differ do so at once
  while (done < a.size()) {
    const size_t count = std::min(rows * row_size, a.size() - done);
    first.resize(count);
    second.resize(count);
    a.read(done, first);
    b.read(done, second);
    if (!visit(done, first, second)) return false;

    done += count;
    rows = std::max(kLeastRowsPerPiece, kElementsPerPiece / row_size);
  }
  return true;
}

bool same_numbers(const Weights& a, const Weights& b) {
  const bool are_fills = a.stored().size() == 1 && b.stored().size() == 1;
  const bool same_size = a.size() == b.size();
  if (!are_fills && !same_size) return false;

  const bool are_integers = !is_float(a.stored().dtype()) && !is_float(b.stored().dtype());
  if (are_integers) return same_integers(a.stored(), b.stored());

  const Closeness are_close(a, b);
  if (a.is_uniform() && b.is_uniform()) return are_close(a[0], b[0]);
  if (!same_size) return false;
  if (stored_alike(a, b)) return true;

  const auto same_piece = [&](size_t, std::span<const double> first, std::span<const double> second) {
    return std::ranges::equal(first, second, are_close);
  };
  return all_pieces(a, b, same_piece);
}

}  // namespace mxviz::diff
