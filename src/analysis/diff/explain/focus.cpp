#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {

Explanation::Explanation(const Aligned& models)
    : models(models), shape_differs_since(models.form(Which::ours).terms.size()) {
  for (const Which side : kBothSides) {
    is_paired[side].resize(models.sides[side].graph().size());
    for (const Pair& pair : models.alignment.pairs) {
      const Both<const Term&> terms = models.terms(pair);
      if (terms.ours.op == kOutput) continue;
      for (const NodeId step : terms[side].steps) is_paired[side][step] = true;
    }
  }
}

bool Explanation::take_search() {
  if (searches_left_ == 0) return false;
  --searches_left_;
  return true;
}

Focus::Focus(Explanation& explanation, size_t index)
    : explanation(explanation),
      models(explanation.models),
      sides(models.sides),
      index(index),
      pair(models.alignment.pairs[index]),
      terms(models.terms(pair)) {}

Suspect Focus::suspect(Cause cause, Both<Steps> steps) const {
  const auto subject = [&](Which side) { return steps[side].empty() ? kNoNode : sides[side].origin(steps[side][0]); };
  Suspect result = Suspect::at({subject(Which::ours), subject(Which::theirs)}, std::move(cause));
  result.pair = index;
  involve(result, steps);
  return result;
}

Suspect& Focus::add(Cause cause, Both<Steps> steps) const {
  return explanation.suspects.emplace_back(suspect(std::move(cause), steps));
}

void Focus::involve(Suspect& suspect, Both<Steps> steps) const {
  suspect.involve(sides.ours.origins(steps.ours), sides.theirs.origins(steps.theirs));
}

}  // namespace mxviz::diff
