#include "analysis/diff/align/bodies.h"

#include "analysis/diff/align/alignment.h"

namespace mxviz::diff {
namespace {

bool has_edge_case(const Term& a, const Term& b) {
  return a.edge_behaviour != b.edge_behaviour || a.narrowest != b.narrowest;
}

Aspects apart_from_weights(Aspects aspects, const Term& term) {
  aspects.body_weights = false;
  if (term.is_layer()) aspects.constants = false;
  return aspects;
}

}  // namespace

Aspects differences_of_bodies(const Form* model, const Form* other) {
  if (!model || !other || model->outputs.size() != other->outputs.size()) return {.bodies = true};

  WeightVerdicts verdicts;
  const Alignment alignment = align(Comparer(*model, *other, verdicts));

  bool weights_differ = false;
  for (const Pair& pair : alignment.pairs) {
    const Term& a = (*model)[pair.model];
    const Term& b = (*other)[pair.other];
    if (!pair.mismatches.empty() || apart_from_weights(pair.aspects, a).any()) return {.bodies = true};

    // No warning can point inside a body, so an edge case there leaves it unproven.
    if (has_edge_case(a, b)) return {.bodies = true};
    weights_differ = weights_differ || pair.aspects.any();
  }
  return {.body_weights = weights_differ};
}

}  // namespace mxviz::diff
