// Constants are compared piece by piece, as they are stored: never copied, transposed or scaled as a whole.
#pragma once

#include <span>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// A constant as its reader sees it, in rows that each belong to one output channel.
class Weights {
 public:
  Weights(Array array, const Shape& seen);
  static Weights of_operand(const Form& form, const Term& reader, const Operand& constant);
  // With `scaled`, times the factors that the layer's input and output channels get.
  static Weights of_layer(const Form& form, const Term& layer, bool scaled);

  const Array& stored() const { return array_; }
  const Ints& dims() const { return dims_; }
  size_t size() const { return size_; }
  size_t row_size() const { return row_size_; }

  double tolerance() const { return tolerance_; }

  double operator[](size_t index) const;
  void read(size_t first, std::span<double> into) const;  // whole rows

  // True when the stored bytes alone show that the two are equal.
  friend bool stored_alike(const Weights& a, const Weights& b);

 private:
  size_t channel_of_row(size_t row) const;
  double input_factor(size_t row, size_t column) const;

  Array array_;
  Ints dims_;
  size_t size_, row_size_ = 1;
  bool transposed_ = false;
  PerChannel scale_ = {1}, input_scale_ = {1};
  size_t rows_per_input_group_ = 1;
  size_t rows_per_group_ = 0, channels_per_group_ = 0;  // of ConvTranspose, whose channels are on axis 1
  double tolerance_;
};

// Whether two elements of these weights count as equal.
class Closeness {
 public:
  Closeness(const Weights& a, const Weights& b);
  bool operator()(double a, double b) const { return a == b || close(a, b, tolerance_, smallest_); }

 private:
  double tolerance_, smallest_;
};

// Calls `visit(first, a's elements, b's elements)` for one piece after another, until it returns false.
bool all_pieces(const Weights& a, const Weights& b,
                const std::function<bool(size_t, std::span<const double>, std::span<const double>)>& visit);
bool same_numbers(const Weights& a, const Weights& b);

}  // namespace mxviz::diff
