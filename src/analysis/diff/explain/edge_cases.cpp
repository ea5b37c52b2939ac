// Terms that are proven equal, but not quite so in floats or on extreme input.
#include <cmath>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

// x * x may pass 65,504 where x does not. A Transpose or a Sigmoid of it cannot.
bool may_overflow(const Term& term) {
  static const std::set<std::string_view> kWithinInputs = {kInput, kOutput,   "Clip",      "Abs",      "Max",
                                                           "Min",  "MaxPool", "ReduceMax", "ReduceMin"};
  const bool is_bounded = std::isfinite(term.range.low) && std::isfinite(term.range.high);
  return !is_bounded && !term.only_moves() && !kWithinInputs.contains(term.op);
}

void explain_narrow_float(const Focus& here) {
  const MaybeDType ours = here.terms.ours.narrowest;
  const MaybeDType theirs = here.terms.theirs.narrowest;
  if (!ours || !theirs || ours == theirs) return;

  // Of float16 and bfloat16, float16 has the smaller range.
  const Which side = theirs_if(size_of(*theirs) <= size_of(*ours) && ours != DType::float16);
  const Term& narrow = here.terms[side];
  const bool is_cast_down = narrow.narrowest != narrow.dtype;
  if (is_cast_down || may_overflow(narrow)) {
    here.add(EdgeCase{.kind = EdgeCase::Kind::narrow_float, .side = side, .dtype = narrow.narrowest});
  }
}

}  // namespace

void explain_edge_cases(const Focus& here) {
  const EdgeBehaviour& ours = here.terms.ours.edge_behaviour;
  const EdgeBehaviour& theirs = here.terms.theirs.edge_behaviour;
  if (ours.epsilon != theirs.epsilon) {
    here.add(EdgeCase{.kind = EdgeCase::Kind::tiny_epsilon, .epsilons = {ours.epsilon, theirs.epsilon}});
  }
  if (ours.clips_indices != theirs.clips_indices) {
    here.add(EdgeCase{EdgeCase::Kind::indices, theirs_if(theirs.clips_indices)});
  }
  if (ours.is_naive != theirs.is_naive) here.add(EdgeCase{EdgeCase::Kind::naive, theirs_if(theirs.is_naive)});

  const Affine& our_map = here.terms.ours.affine;
  const Affine& their_map = here.terms.theirs.affine;
  if (shifts_lie_apart(our_map, their_map) || our_map.loses_digits() != their_map.loses_digits()) {
    here.add(EdgeCase{EdgeCase::Kind::lost_digits, theirs_if(their_map.loses_digits())});
  }

  explain_narrow_float(here);
  explain_epsilons(here);
}

}  // namespace mxviz::diff
