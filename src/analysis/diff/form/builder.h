// Makes terms. Each function gives the one spelling of its operation, so equal computations become equal terms.
//
// A Transpose sinks: it moves behind its reader wherever it can, because there it may meet another and cancel.
//   Transpose, Relu, Transpose back    becomes    Relu, Transpose, Transpose back    which is    Relu
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "analysis/diff/form/form.h"
#include "base/diag/limits.h"

namespace mxviz::diff {

// A Transpose taken apart, so that its reader can work on its input instead. Its axes are cut into pieces, so that
// each axis that the reader sees is made of whole pieces.
//
// For 3×20 by [1, 0], which the reader sees as 4×5×3: `input` is 3×4×5, `axes` is [1, 2, 0], `view_axes` is [0, 1, 2].
struct Untransposed {
  Operand input;
  Ints axes;       // the permutation
  Ints view_axes;  // by piece of its output: the reader's axis that it is part of
  NodeId step;

  // The axes of `input` that make up these axes of the reader.
  Ints input_axes_of(const Ints& reader_axes) const;
};

class Builder {
 public:
  // With `keep_neutral`, stored scales of 1 and shifts of 0 stay terms, so that they can pair with absent weights.
  Builder(bool keep_neutral, limits::Budget& number_budget)
      : number_budget(number_budget), keep_neutral_(keep_neutral) {}

  NodeId step = kNoNode;          // the node that new terms stand for
  limits::Budget& number_budget;  // pays for each number that is copied out of a constant or worked out

  // builder.cpp: the store of terms.
  const Term& operator[](const Operand& operand) const { return terms_[operand.term]; }
  bool is(const Operand& operand, std::string_view op) const;  // and it is present and understood
  bool is_absent(const Operand& operand) const { return is(operand, kConstant) && !(*this)[operand].value; }
  bool is_factor(const Operand& operand) const { return is(operand, kAffine) && (*this)[operand].affine.is_factor(); }
  // The number that all elements of a constant are, if a double holds it exactly.
  std::optional<double> scalar(const Operand& operand) const;

  Operand add(Term term, Shape shape, MaybeDType dtype);  // a term that is there already is not added again
  Operand constant(std::optional<Array> value, Shape shape, MaybeDType dtype);
  Operand filled_with(int64_t number, Shape shape, DType dtype);
  Operand first_element(const Operand& x);  // of a constant that has one, as a scalar
  std::vector<Term> take_terms();

  // unary.cpp. Only `affine` and `scaled_by` need printable shapes.
  Operand unary(std::string op, const Operand& x, Attributes attributes = {}, MaybeDType dtype = {});
  Operand cast(const Operand& x, DType to);
  Operand clip(const Operand& x, double low, double high);
  Operand affine(const Operand& x, Affine map);
  Operand scaled_by(const Operand& x, const Term& factor);  // moves the Affine term `factor` to `x`

  // From here on, shapes are printable.

  // binary.cpp
  Operand binary(std::string op, Operand a, Operand b, MaybeDType dtype = {});
  Operand matmul(Operand a, Operand b, Shape result);

  // reductions.cpp
  Operand reduce(std::string op, const Operand& x, const Ints& axes);  // keeps the axes, with size 1
  Operand softmax(std::string op, const Operand& x, const Ints& axes);

  // transposes.cpp
  Operand transpose(const Operand& x, const Ints& axes);
  std::optional<Untransposed> untransposed(const Operand& x) const;  // none unless `x` is a Transpose that can sink
  Operand transposed_again(const Operand& result, const Untransposed& before);

  // layout.cpp
  Operand slice(const Operand& x, int64_t axis, Dim start, Dim count, int64_t stride);
  Operand concat(const Operands& parts, int64_t axis, Shape result);
  Operand expand(const Operand& x, Shape result);

 private:
  // builder.cpp
  void note_float_type(const Operand& x);  // keeps Term::narrowest up to date
  // An empty term that stands for the steps of `replaced` and for the present one.
  Term term_replacing(const Operand& replaced, std::string op) const;
  // The first operand of `x`, in the type of `x`: that includes a cast between floats, which makes no term.
  Operand first_operand(const Operand& x) const;
  // `x` is a Transpose or a MatMul. This is the same term with another first operand.
  Operand with_first_operand(const Operand& x, const Operand& first);

  // unary.cpp
  Operand square_root(const Operand& x);
  bool can_take_factor(const Operand& product) const;

  // binary.cpp
  std::optional<Operand> with_constant(const std::string& op, const Operand& x, const Operand& constant,
                                       bool constant_is_first);
  std::optional<Operand> before_transpose(const std::string& op, const Operands& views, MaybeDType dtype);

  // idioms.cpp: operators that a file spells out in others. `views` are the broadcast views of the two operands.
  Operand logarithm(const Operand& x);
  std::optional<Operand> as_idiom(const std::string& op, const Operand& a, const Operand& b, const Operands& views);
  std::optional<Operand> as_commutative_idiom(const std::string& op, const Operand& x, const Operand& y);
  std::optional<Operand> as_quotient(const Operand& x, const Operand& y);
  std::optional<Operand> as_gelu_product(const Operand& x, const Operand& y);
  std::optional<Operand> as_softmax(const std::string& op, const Operands& views);

  // transposes.cpp
  bool can_sink(const Operand& x) const;
  Operand transposed_back(const Operand& y, const Untransposed& like);

  std::deque<Term> terms_;  // a deque, so that references stay valid
  std::unordered_multimap<size_t, TermId> by_hash_;
  mutable std::unordered_map<TermId, std::optional<double>> scalars_;  // what `scalar` has found
  bool keep_neutral_;
};

}  // namespace mxviz::diff
