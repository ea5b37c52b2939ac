// Compares constants where they lie, piece by piece. They are never copied, transposed or scaled as a whole.
#pragma once

#include <functional>
#include <span>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// A constant as its reader sees it.
//
// The weights of a layer are cut into rows that each belong to one output channel. Those of a Conv, 8×3×5×5, are 8 rows
// of 75. Any other constant has rows of one element.
class Weights {
 public:
  Weights(Array array, const Shape& view);
  static Weights of_operand(const Form& form, const Term& reader, const Operand& constant);
  // With `scaled`, they are multiplied by the factors of the layer's input and output channels. So the weights of
  // Conv(x, w) * 2 equal those of Conv(x, 2 * w).
  static Weights of_layer(const Form& form, const Term& layer, bool scaled);

  const Array& stored() const { return array_; }
  const Ints& dims() const { return dims_; }
  size_t size() const { return size_; }
  size_t row_size() const { return row_size_; }
  double tolerance() const { return tolerance_; }
  // It stores one number, and no channel has a factor of its own.
  bool is_uniform() const { return is_fill() && scale_.size() == 1 && input_scale_.size() == 1; }

  double operator[](size_t index) const;
  void read(size_t first, std::span<double> into) const;  // whole rows

  // True when the stored bytes and the scales alone show that the two are equal.
  friend bool stored_alike(const Weights& a, const Weights& b);

 private:
  void cut_into_rows(const Term& layer);
  void take_scales(const Term& layer);

  bool is_fill() const { return array_.size() == 1; }  // one number stands for all elements
  void read_unscaled(size_t first, std::span<double> into) const;
  double output_factor(size_t row) const;
  double input_factor(size_t row, size_t column) const;

  Array array_;
  Ints dims_;
  size_t size_;
  double tolerance_;

  size_t row_size_ = 1;
  bool transposed_ = false;  // the rows are stored as columns
  PerChannel scale_ = {1};
  PerChannel input_scale_ = {1};
  size_t rows_per_input_group_ = 1;

  // Only for a ConvTranspose, whose output channels are on axis 1. Its weights 4×3×5×5 are 12 rows of 25. In two
  // groups, their channels are 0 1 2 0 1 2 and 3 4 5 3 4 5.
  size_t rows_per_group_ = 0;
  size_t channels_per_group_ = 0;
};

// Whether two elements of these weights count as equal.
class Closeness {
 public:
  Closeness(const Weights& a, const Weights& b);
  bool operator()(double a, double b) const { return a == b || close(a, b, tolerance_, least_size_); }

 private:
  double tolerance_;
  double least_size_;
};

// It gets the index of the first element of a piece, and that piece of each side.
using PieceVisitor = std::function<bool(size_t, std::span<const double>, std::span<const double>)>;

// Calls `visit` for one piece after another. Stops, and gives false, as soon as it gives false.
bool all_pieces(const Weights& a, const Weights& b, const PieceVisitor& visit);

bool same_numbers(const Weights& a, const Weights& b);

}  // namespace mxviz::diff
