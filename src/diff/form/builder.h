// Makes terms. Each function gives the one spelling of its operation, so equal computations become equal terms.
// Transposes sink below what they can, where they may cancel.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "diff/form/form.h"

namespace mxviz::diff {

class Builder {
 public:
  // With `keep_neutral`, stored scales of 1 and shifts of 0 stay terms, to pair with weights that are absent.
  explicit Builder(bool keep_neutral) : keep_neutral_(keep_neutral) {}

  NodeId step = kNoNode;  // the node that new terms stand for

  const Term& operator[](const Operand& operand) const { return terms_[operand.term]; }
  bool is(const Operand& operand, std::string_view op) const;  // and understood
  std::optional<double> scalar(const Operand& operand) const;  // of a constant whose elements are all the same

  // builder.cpp
  Operand add(Term term, Shape shape, MaybeDType dtype);  // a term that is there already is not added again
  Operand constant(std::optional<Array> value, Shape shape, MaybeDType dtype);
  std::vector<Term> take_terms() &&;

  // arithmetic.cpp. Shapes are printable, except for `unary`, `cast` and `clip`.
  Operand unary(std::string op, const Operand& x, Attributes attributes = {}, MaybeDType dtype = {});
  Operand cast(const Operand& x, DType to);
  Operand clip(const Operand& x, double low, double high);
  Operand affine(const Operand& x, Affine map);
  Operand binary(std::string op, Operand a, Operand b, MaybeDType dtype = {});
  Operand reduce(std::string op, const Operand& x, const Ints& axes);  // keeps the axes
  Operand softmax(std::string op, const Operand& x, const Ints& axes);
  Operand matmul(Operand a, Operand b, Shape result);

  // layout.cpp. Shapes are printable.
  Operand transpose(const Operand& x, const Ints& axes);
  Operand slice(const Operand& x, int64_t axis, Dim start, Dim count, int64_t stride);
  Operand concat(const Operands& parts, int64_t axis, Shape result);
  Operand expand(const Operand& x, Shape result);

 private:
  // A term that stands for `from`'s nodes and the present one.
  Term successor(const Operand& from, std::string op) const;
  // `x` is a Transpose or a MatMul; this is the same with another first operand.
  Operand rebuilt(const Operand& x, const Operand& first);
  // A Transpose's input, cut so that `axis` of `x` is one of its axes, and the permutation that makes `x` of it.
  struct Untransposed {
    Operand input;
    int64_t axis;
    Ints axes;
  };
  std::optional<Untransposed> untransposed(const Operand& x, int64_t axis) const;
  Operand transposed_again(const Operand& x, const Operand& input, const Ints& axes);
  Operand scaled_by(const Operand& x, const Term& factor);
  std::optional<Operand> with_constant(const std::string& op, const Operand& x, const Operand& constant, bool reversed);
  std::optional<Operand> recognise(const std::string& op, const Operand& a, const Operand& b, const Operands& seen);
  std::optional<Operand> recognise_softmax(const Operands& seen, const Shape& result);
  Operand square_root(const Operand& x);

  std::deque<Term> terms_;  // references stay valid
  std::unordered_multimap<size_t, TermId> by_hash_;
  bool keep_neutral_;
};

// Sizes of 1 dropped, and neighbours of one kind merged.
struct Grouped {
  Dims sizes;
  std::vector<int> kinds;
};
Grouped grouped(const Shape& shape, const std::vector<int>& kinds);
Operand flat(const Operand& x);
Shape broadcast_shape(const Shape& a, const Shape& b);  // throws Fault unless they surely fit

// Of what is compared exactly: no operands, floats or arrays.
size_t outline_hash(const Term& term);
inline size_t mixed(size_t hash, size_t more) { return (hash ^ more) * 0x9E3779B97F4A7C15U + (hash >> 29); }

Range range_of(const Term& term, const Builder& builder);

}  // namespace mxviz::diff
