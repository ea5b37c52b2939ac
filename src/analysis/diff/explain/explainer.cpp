#include "analysis/diff/explain/explainer.h"

#include <algorithm>

#include "analysis/diff/sorting.h"

namespace mxviz::diff {
namespace {

// By node of the given graph: it rounds to 8 bits, or computes with the result.
std::vector<bool> quantised_nodes(const Analysis& given) {
  const auto has_8_bits = [&](TensorRef tensor) {
    return given.facts[tensor].dtype == DType::int8 || given.facts[tensor].dtype == DType::uint8;
  };
  std::vector<bool> quantised(given.graph.size());
  for (NodeId id = 0; id < quantised.size(); ++id) {
    const Node& node = given.graph[id];
    quantised[id] = node.family == Family::quantisation ||
                    std::ranges::any_of(node.inputs,
                                        [&](TensorRef input) {
                                          return input.present() && quantised[input.node] && has_8_bits(input);
                                        }) ||
                    (node.family == Family::layer && std::ranges::any_of(node.inputs, has_8_bits));
  }
  return quantised;
}

}  // namespace

std::optional<Ints> axes_of_run(const Shape& shape, const Dim& count, const Dim& inner) {
  if (!shape.has_rank()) return std::nullopt;
  int64_t axis = shape.rank();
  while (axis > 0 && shape.from(axis).elements() != inner) --axis;
  Ints axes;
  for (; axis > 0 && shape.from(axis).elements() != inner * count; --axis) {
    if (shape[axis - 1] != 1) axes.insert(axes.begin(), axis - 1);
  }
  return !axes.empty() && shape.from(axis).elements() == inner * count ? std::optional(axes) : std::nullopt;
}

Explainer::Explainer(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment)
    : model_(model),
      other_(other),
      comparer_(comparer),
      alignment_(alignment),
      paired_(model.graph().size()),
      other_paired_(other.graph().size()),
      is_explained_(alignment.pairs.size()),
      divergence_(model.form().terms.size()) {
  for (const Pair& pair : alignment.pairs) {
    if (model.form()[pair.model].op == kOutput) continue;
    for (const NodeId step : model.form()[pair.model].steps) paired_[step] = true;
    for (const NodeId step : other.form()[pair.other].steps) other_paired_[step] = true;
  }
}

Suspects Explainer::run() {
  find_quantised_pairs();
  for (pair_ = 0; pair_ < alignment_.pairs.size(); ++pair_) {
    if (is_explained_[pair_]) continue;
    explain_gaps();
    explain_moved_stage();
  }
  for (pair_ = 0; pair_ < alignment_.pairs.size(); ++pair_) {
    if (!is_explained_[pair_]) explain_pair();
    trace_shape();
  }
  explain_precision();
  sort_stably(suspects_, &Suspect::pair);
  return std::move(suspects_);
}

// Where only one side is quantised, its weights and scales are all others, and that is no news.
void Explainer::find_quantised_pairs() {
  const std::vector<bool> in_model = quantised_nodes(model_.given());
  const std::vector<bool> in_other = quantised_nodes(other_.given());
  const bool is_other = std::ranges::count(in_other, true) > 0;
  if (is_other == (std::ranges::count(in_model, true) > 0)) return;
  const Side& side = is_other ? other_ : model_;
  const auto is_quantised = [&](NodeId step) {
    return std::ranges::any_of(side.origins({&step, 1}),
                               [&](NodeId id) { return (is_other ? in_other : in_model)[id]; });
  };
  for (pair_ = 0; pair_ < alignment_.pairs.size(); ++pair_) {
    Both<std::vector<NodeId>> steps;
    for (const size_t gap : pair().mismatches) {
      for (const TermId id : alignment_.mismatches[gap].terms) steps.ours.push_back(model_.form()[id].steps[0]);
      for (const TermId id : alignment_.mismatches[gap].other_terms) steps.theirs.push_back(other_.form()[id].steps[0]);
    }
    steps.ours.push_back(ours().steps[0]);
    steps.theirs.push_back(theirs().steps[0]);
    if (pair().is_clean() || std::ranges::none_of(is_other ? steps.theirs : steps.ours, is_quantised)) continue;
    add(Quantised{is_other}, steps.ours, steps.theirs).root = {Root::Kind::quantisation};
    is_explained_[pair_] = true;
  }
}

void Explainer::involve(Suspect& suspect, Steps steps, Steps other_steps) const {
  suspect.involve(model_.origins(steps), other_.origins(other_steps));
}

Suspect& Explainer::add(Cause cause, Steps steps, Steps other_steps) {
  const NodeId subject = steps.empty() ? kNoNode : model_.origin(steps[0]);
  const NodeId other_subject = other_steps.empty() ? kNoNode : other_.origin(other_steps[0]);
  Suspect& suspect = suspects_.emplace_back(Suspect::at(subject, other_subject, std::move(cause)));
  suspect.pair = pair_;
  involve(suspect, steps, other_steps);
  return suspect;
}

}  // namespace mxviz::diff
