// Which operands of two terms stand for each other.
#pragma once

#include <vector>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// Two operands, by their places in the two terms.
struct Link {
  static constexpr size_t kNone = SIZE_MAX;  // that term has no such operand

  size_t model;
  size_t other;
};
using Links = std::vector<Link>;

Links in_order(const Term& a, const Term& b);
inline Links crossed() { return {{0, 1}, {1, 0}}; }  // for a + b and b + a

// One that is not present where the term has none.
const Operand& operand_at(const Term& term, size_t place);

}  // namespace mxviz::diff
