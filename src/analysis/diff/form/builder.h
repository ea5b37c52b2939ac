// Makes terms. Each function gives the one spelling of its operation, so equal computations become equal terms.
// Transposes sink below what they can, where they may cancel.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "analysis/diff/form/form.h"
#include "base/diag/limits.h"

namespace mxviz::diff {

// A Transpose taken apart, so that what reads it can work on its input instead.
struct Untransposed {
  Operand input;  // cut so that each axis that the reader sees is made of whole axes of this
  Ints axes;      // the permutation
  Ints owners;    // by axis of its output: the reader's axis that it is part of
  NodeId step;

  Ints parts_of(const Ints& seen_axes) const;  // the axes of `input` that make up those
};

class Builder {
 public:
  // With `keep_neutral`, stored scales of 1 and shifts of 0 stay terms, to pair with weights that are absent.
  Builder(bool keep_neutral, limits::Budget& numbers) : numbers(numbers), keep_neutral_(keep_neutral) {}

  NodeId step = kNoNode;    // the node that new terms stand for
  limits::Budget& numbers;  // for each that is copied out of a constant or worked out

  const Term& operator[](const Operand& operand) const { return terms_[operand.term]; }

  // builder.cpp
  bool is(const Operand& operand, std::string_view op) const;  // and understood
  // Of a constant whose elements are all the same, if a double holds that number exactly.
  std::optional<double> scalar(const Operand& operand) const;
  bool is_absent(const Operand& operand) const { return is(operand, kConstant) && !(*this)[operand].value; }
  Operand add(Term term, Shape shape, MaybeDType dtype);  // a term that is there already is not added again
  Operand constant(std::optional<Array> value, Shape shape, MaybeDType dtype);
  std::vector<Term> take_terms();

  // arithmetic.cpp. Shapes are printable, except for `unary`, `cast` and `clip`.
  Operand unary(std::string op, const Operand& x, Attributes attributes = {}, MaybeDType dtype = {});
  Operand cast(const Operand& x, DType to);
  Operand clip(const Operand& x, double low, double high);
  Operand affine(const Operand& x, Affine map);
  Operand scaled_by(const Operand& x, const Term& factor);  // moves the Affine term `factor` to `x`
  Operand binary(std::string op, Operand a, Operand b, MaybeDType dtype = {});
  Operand reduce(std::string op, const Operand& x, const Ints& axes);  // keeps the axes
  Operand softmax(std::string op, const Operand& x, const Ints& axes);
  Operand matmul(Operand a, Operand b, Shape result);

  // layout.cpp. Shapes are printable.
  Operand transpose(const Operand& x, const Ints& axes);
  std::optional<Untransposed> untransposed(const Operand& x) const;  // none unless `x` is a Transpose that can sink
  Operand transposed_again(const Operand& result, const Untransposed& before);
  Operand slice(const Operand& x, int64_t axis, Dim start, Dim count, int64_t stride);
  Operand concat(const Operands& parts, int64_t axis, Shape result);
  Operand expand(const Operand& x, Shape result);

 private:
  // builder.cpp
  void note_float_type(const Operand& x);                     // that its elements are put in
  Term successor(const Operand& from, std::string op) const;  // it stands for `from`'s nodes and the present one
  Operand inside(const Operand& x) const;  // the first operand of a term that keeps its type, in the type of `x`
  // `x` is a Transpose or a MatMul; this is the same with another first operand.
  Operand rebuilt(const Operand& x, const Operand& first);

  // arithmetic.cpp
  Operand square_root(const Operand& x);
  std::optional<Operand> with_constant(const std::string& op, const Operand& x, const Operand& constant, bool reversed);
  std::optional<Operand> before_transposes(const std::string& op, const Operands& seen, MaybeDType dtype);

  // idioms.cpp: operators that are spelt out in others. `seen` are `a` and `b` side by side.
  Operand logarithm(const Operand& x);
  std::optional<Operand> recognise(const std::string& op, const Operand& a, const Operand& b, const Operands& seen);
  std::optional<Operand> recognise_product(const Operand& x, const Operand& y);
  std::optional<Operand> recognise_softmax(const std::string& op, const Operands& seen);

  // layout.cpp
  bool can_sink(const Operand& x) const;  // not the second of two, or each reader would rebuild a whole chain
  Operand moved_back(const Operand& y, const Untransposed& like);  // `y` is broadcast to what `like` gives

  std::deque<Term> terms_;  // references stay valid
  std::unordered_multimap<size_t, TermId> by_hash_;
  mutable std::unordered_map<TermId, std::optional<double>> scalars_;
  bool keep_neutral_;
};

// Sizes of 1 dropped, and neighbours of one kind merged.
struct Grouped {
  Dims sizes;
  std::vector<int> kinds;
};
Grouped grouped(const Shape& shape, const std::vector<int>& kinds);
Operand flat(const Operand& x);
Shape around(const Shape& shape, int64_t axis);  // outer×axis×inner
Shape with_ones_at(Shape shape, const Ints& axes);
Operands side_by_side(const Operand& a, const Operand& b);  // as a broadcasting operator sees them
Shape broadcast_shape(const Shape& a, const Shape& b);      // throws Fault unless they surely fit

// Of what is compared exactly: no operands, floats or arrays.
size_t outline_hash(const Term& term);
inline size_t mixed(size_t hash, size_t more) { return (hash ^ more) * 0x9E3779B97F4A7C15U + (hash >> 29); }

Range range_of(const Term& term, const Builder& builder);

}  // namespace mxviz::diff
