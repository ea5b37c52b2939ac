#include "analysis/diff/align/links.h"

#include <algorithm>

namespace mxviz::diff {

Links in_order(const Term& a, const Term& b) {
  const size_t count = std::max(a.operands.size(), b.operands.size());
  Links links;
  for (size_t place = 0; place < count; ++place) links.push_back({place, place});
  return links;
}

const Operand& operand_at(const Term& term, size_t place) {
  static const Operand kAbsent;
  return place < term.operands.size() ? term.operands[place] : kAbsent;
}

}  // namespace mxviz::diff
