// Compares a term of one form with a term of another, apart from where their data comes from.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// Two operands that stand for each other, by their places in the two terms.
struct Link {
  static constexpr size_t kNone = SIZE_MAX;
  size_t model, other;
};
using Links = std::vector<Link>;

const Operand& operand_at(const Term& term, size_t place);  // absent where there is none
Links in_order(const Term& a, const Term& b);
inline Links crossed() { return {{0, 1}, {1, 0}}; }

// In what two terms differ.
struct Aspects {
  bool op = false, attributes = false, sizes = false, dtype = false;
  bool precision = false;  // of an output: only one side has floats of 16 bits on the way
  bool views = false;      // the shapes in which they see their data
  bool constants = false;  // a layer's weights count with its scale
  bool affine = false;
  bool bodies = false, body_weights = false;  // the second: in nothing else

  bool any() const { return *this != Aspects{}; }
  bool operator==(const Aspects&) const = default;
};

// Which large constants were found equal. It outlives the forms, as a graph is normalised anew after a repair.
using WeightVerdicts = std::map<std::tuple<TensorRef, TensorRef, std::array<PerChannel, 4>, bool, bool>, bool>;

class Comparer {
 public:
  Comparer(const Form& model, const Form& other, WeightVerdicts& verdicts);

  Aspects differences(TermId a, TermId b, const Links& links) const { return compare(model[a], other[b], links, true); }
  bool same(TermId a, TermId b, const Links& links) const { return !compare(model[a], other[b], links, false).any(); }
  bool same_constant(const Term& a, const Term& b, const Link& link) const;
  bool same_stored_weights(const Term& a, const Term& b) const;  // of two layers, whatever scales they take in

  const Form &model, &other;
  const bool has_halves;  // either has floats of 16 bits

 private:
  Aspects compare(const Term& a, const Term& b, const Links& links, bool all) const;
  bool same_map(const Term& a, const Term& b) const;
  void compare_bodies(const Term& a, const Term& b, Aspects& aspects) const;

  WeightVerdicts& verdicts_;
  // Two terms are compared several times, which would multiply with each level of nesting.
  mutable std::map<std::pair<const Form*, const Form*>, Aspects> bodies_;
};

bool lacks_weights(const Form& form, const Term& term);  // those of a layer or of its map
bool same_step(const Affine& a, const Affine& b);        // of two stages
bool same_view(const Operand& x, const Operand& y);
bool same_value(const AttributeValue& a, const AttributeValue& b);  // exactly, but NaN is NaN
// The same for terms that may stand for each other: a Gemm that was kept as it stands, and a Dense.
std::string_view label_of(const Term& term);

}  // namespace mxviz::diff
