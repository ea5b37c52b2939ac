// Terms that are equal in real numbers, and not quite in floats or on extreme input.
#include <algorithm>
#include <cmath>

#include "analysis/diff/explain/explainer.h"

namespace mxviz::diff {
namespace {

// x * x may pass 65,504 where x does not. A Transpose or a Sigmoid of it cannot.
bool may_overflow(const Term& term) {
  static const std::set<std::string_view> kWithinInputs = {kInput, kOutput,   "Clip",      "Abs",      "Max",
                                                           "Min",  "MaxPool", "ReduceMax", "ReduceMin"};
  const bool is_bounded = std::isfinite(term.range.low) && std::isfinite(term.range.high);
  return !is_bounded && !term.only_moves() && !kWithinInputs.contains(term.op);
}

}  // namespace

void Explainer::explain_corners() {
  const Term& a = ours();
  const Term& b = theirs();
  if (a.edge_behaviour.epsilon != b.edge_behaviour.epsilon) {
    add(EdgeCase{.kind = EdgeCase::Kind::tiny_epsilon,
                 .epsilons = {a.edge_behaviour.epsilon, b.edge_behaviour.epsilon}});
  }
  if (a.edge_behaviour.clips_indices != b.edge_behaviour.clips_indices)
    add(EdgeCase{EdgeCase::Kind::indices, b.edge_behaviour.clips_indices});
  if (a.edge_behaviour.is_naive != b.edge_behaviour.is_naive)
    add(EdgeCase{EdgeCase::Kind::naive, b.edge_behaviour.is_naive});
  if (shifts_lie_apart(a.affine, b.affine) || a.affine.loses_digits() != b.affine.loses_digits()) {
    add(EdgeCase{EdgeCase::Kind::lost_digits, b.affine.loses_digits()});
  }
  if (a.narrowest && b.narrowest && a.narrowest != b.narrowest) {
    const bool in_other = size_of(*b.narrowest) <= size_of(*a.narrowest) && a.narrowest != DType::float16;
    const Term& narrow = in_other ? b : a;
    const bool is_cast_down = narrow.narrowest != narrow.dtype;
    if (may_overflow(narrow) || is_cast_down) {
      add(EdgeCase{.kind = EdgeCase::Kind::narrow_float, .in_other = in_other, .dtype = narrow.narrowest});
    }
  }
  explain_epsilons();
}

void Explainer::explain_epsilons() {
  const std::vector<Stage>& stages = ours().stages;
  const std::vector<Stage>& other_stages = theirs().stages;
  for (size_t i = 0; stages.size() == other_stages.size() && i < stages.size(); ++i) {
    const Node& first = model_.graph()[stages[i].node];
    const Node& second = other_.graph()[other_stages[i].node];
    if (first.op != "BatchNormalization" || second.op != first.op) continue;
    const Both<double> epsilons = {*find_value<double>(first.attributes, "epsilon"),
                                   *find_value<double>(second.attributes, "epsilon")};
    if (epsilons.ours == epsilons.theirs) continue;
    // Without weights, nobody can tell how much it matters.
    const bool is_measured = stages[i].affine.is_known() && other_stages[i].affine.is_known();
    Cause cause = EdgeCase{.kind = EdgeCase::Kind::epsilon_within_rounding, .epsilons = epsilons};
    if (!is_measured) {
      cause =
          OtherSettings{.settings = settings_of(first.attributes, second.attributes, {"epsilon"}), .is_telling = true};
    }
    add(std::move(cause), {&stages[i].node, 1}, {&other_stages[i].node, 1});
  }
}

// It shows at an output, and is blamed where the floats first narrow.
void Explainer::explain_precision() {
  const auto only_inside = [](const Pair& each) { return each.aspects.precision && !each.aspects.dtype; };
  const auto output = std::ranges::find_if(alignment_.pairs, only_inside);
  if (output == alignment_.pairs.end()) return;
  const bool in_other = other_.form()[output->other].has_half_precision;
  const auto narrows = [&](const Pair& each) {
    const bool is_narrow = is_half(model_.form()[each.model].narrowest);
    const bool other_is_narrow = is_half(other_.form()[each.other].narrowest);
    return is_narrow != other_is_narrow && other_is_narrow == in_other;
  };
  pair_ = std::find_if(alignment_.pairs.begin(), output, narrows) - alignment_.pairs.begin();
  // The cast itself is no term.
  const Side& side = in_other ? other_ : model_;
  const std::vector<bool> halved = half_precision_nodes(side.graph(), side.facts());
  NodeId first = 0;
  while (first + 1 < halved.size() && (!halved[first] || side.graph()[first].is_variable())) ++first;
  const Steps narrowing = {&first, 1};
  add(OtherPrecision{in_other}, in_other ? Steps(ours().steps).last(1) : narrowing,
      in_other ? narrowing : Steps(theirs().steps).last(1));
}

}  // namespace mxviz::diff
