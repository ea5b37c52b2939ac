// Compares a term of one form with a term of another, apart from where their data comes from.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "analysis/diff/align/links.h"
#include "analysis/diff/align/maps.h"
#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// In what two terms differ.
struct Aspects {
  bool op = false;
  bool attributes = false;
  bool sizes = false;
  bool dtype = false;
  bool precision = false;  // of an output: only one side has floats of 16 bits on the way
  bool views = false;      // the shapes in which they see their data
  bool constants = false;  // a layer's weights count together with its scale
  bool affine = false;
  bool bodies = false;
  bool body_weights = false;  // the bodies differ in the weights of layers, and in nothing else

  bool any() const { return *this != Aspects{}; }
  bool operator==(const Aspects&) const = default;
};

// A constant, and all that decides which numbers its reader makes of it. Two readers of one tensor may differ in these.
struct ConstantUse {
  TensorRef tensor;
  std::string reader_op;
  bool is_transposed;
  bool is_exact;
  PerChannel scale;
  PerChannel input_scale;

  bool operator<(const ConstantUse& other) const;
};

// Which large constants were found equal. It outlives the forms, because a graph is normalised anew after each pin.
using WeightVerdicts = std::map<std::pair<ConstantUse, ConstantUse>, bool>;

class Comparer {
 public:
  Comparer(const Form& model, const Form& other, WeightVerdicts& verdicts);

  // In each, `a` is a term of `model` and `b` is a term of `other`.
  Aspects differences(TermId a, TermId b, const Links& links) const;
  bool same(TermId a, TermId b, const Links& links) const;  // faster: it stops at the first difference
  bool same_constant(const Term& a, const Term& b, const Link& link) const;
  bool same_stored_weights(const Term& a, const Term& b) const;  // of two layers, whatever scales they take in

  const Form& model;
  const Form& other;
  const bool has_halves;  // either has floats of 16 bits

 private:
  enum class Search : uint8_t { all_differences, first_difference };

  Aspects compare(const Term& a, const Term& b, const Links& links, Search search) const;
  void compare_operands(const Term& a, const Term& b, const Link& link, Aspects& aspects) const;
  void compare_bodies(const Term& a, const Term& b, Aspects& aspects) const;
  // For these two, both linked operands are constants with values.
  bool remembered_same_values(const Term& a, const Term& b, const Link& link) const;
  bool same_values(const Term& a, const Term& b, const Link& link) const;

  WeightVerdicts& verdicts_;
  // Two terms are compared several times. Without this, the work would multiply with each level of nesting.
  mutable std::map<std::pair<const Form*, const Form*>, Aspects> body_differences_;
};

bool same_view(const Operand& x, const Operand& y);
bool same_value(const AttributeValue& a, const AttributeValue& b);  // exactly, but NaN is NaN

// The same for terms that may stand for each other, such as a Dense and a Gemm that was kept as it stands.
std::string_view label_of(const Term& term);

}  // namespace mxviz::diff
