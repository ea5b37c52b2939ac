#include "analysis/diff/pins.h"

#include <algorithm>
#include <map>
#include <optional>

namespace mxviz::diff {
namespace {

using ModelTermOf = std::map<TermId, TermId>;  // by term of the other model

void add_ends_of(const Mismatch& mismatch, const Side& other, ModelTermOf& faulty) {
  const std::vector<TermId>& ours = mismatch.terms;
  const std::vector<TermId>& theirs = mismatch.other_terms;
  if (ours.empty() || theirs.empty()) return;

  // What an unknown operator gives is taken from the term in its place.
  const NodeId first_step = other.form()[theirs.front()].steps.front();
  const bool starts_unknown = !other.graph()[first_step].rule;
  if (starts_unknown && ours.size() > 1) faulty.emplace(theirs.front(), ours.front());

  const bool ends_in_known_shape = is_printable(other.form()[theirs.back()].shape);
  if (ends_in_known_shape || theirs.size() == 1) faulty.emplace(theirs.back(), ours.back());
}

// The other model's terms that do not agree with their counterparts.
ModelTermOf faulty_terms(const Side& other, const Alignment& alignment) {
  ModelTermOf faulty;
  for (const Pair& pair : alignment.pairs) {
    const NodeId step = other.form()[pair.other].steps.front();
    if (!pair.is_clean() || other.has_shape_error(step)) faulty.emplace(pair.other, pair.model);
    for (const size_t index : pair.mismatches) add_ends_of(alignment.mismatches[index], other, faulty);
  }
  return faulty;
}

// The step that gives the term's result. There is none for one of the several Slices that a Split became.
std::optional<NodeId> step_giving(const Side& side, const Term& term) {
  if (term.op == kInput || term.op == kOutput) return std::nullopt;

  const bool goes_by_main_step = term.is_layer() || !term.understood;
  const NodeId step = goes_by_main_step ? term.steps.front() : term.steps.back();
  const bool gives_whole_result = term.is_layer() || side.facts()[{step}].shape == term.shape;
  const bool is_part_of_split = term.op == "Slice" && side.graph()[step].outputs.size() > 1;
  if (!gives_whole_result || is_part_of_split) return std::nullopt;
  return step;
}

// 2×6 for 3×4 needs no pin, as the normal form does not mind reshapes. 2×5 does.
bool gives_wrong_shape(const Side& other, NodeId step, const Shape& wanted) {
  const Shape& shape = other.facts()[{step}].shape;
  if (other.has_shape_error(step) || !is_printable(shape)) return wanted != shape;
  return surely_different(wanted.elements(), shape.elements());
}

bool pin_if_wrong(const Side& model, Side& other, Both<const Term&> terms) {
  const std::optional<NodeId> ours = step_giving(model, terms.ours);
  const std::optional<NodeId> theirs = step_giving(other, terms.theirs);
  if (!ours || !theirs || other.is_pinned(*theirs)) return false;

  const Shape& wanted = model.facts()[{*ours}].shape;
  if (!gives_wrong_shape(other, *theirs, wanted) || !is_printable(wanted)) return false;

  std::vector<TensorFacts> outputs(other.graph()[*theirs].outputs.size());
  const size_t common_outputs = std::min(outputs.size(), model.graph()[*ours].outputs.size());
  for (uint32_t index = 0; index < common_outputs; ++index) outputs[index] = model.facts()[{*ours, index}];
  other.pin(*theirs, std::move(outputs));
  return true;
}

}  // namespace

bool pin_wrong_shapes(const Side& model, Side& other, const Alignment& alignment) {
  const ModelTermOf faulty = faulty_terms(other, alignment);
  std::vector<bool> will_change(other.form().terms.size());  // by term: it has a new pin, or comes after one
  const auto is_changing = [&](const Operand& operand) { return operand.present() && will_change[operand.term]; };

  bool has_new_pins = false;
  for (TermId id = 0; id < will_change.size(); ++id) {
    const Term& term = other.form()[id];
    will_change[id] = std::ranges::any_of(term.operands, is_changing);
    if (will_change[id] || !faulty.contains(id)) continue;

    will_change[id] = pin_if_wrong(model, other, {model.form()[faulty.at(id)], term});
    if (will_change[id]) has_new_pins = true;
  }
  return has_new_pins;
}

size_t most_rounds_of_pins(const Side& other) {
  constexpr size_t kLeastRounds = 8;
  constexpr size_t kNodesInAllRounds = 40'000;
  constexpr size_t kNumbersInAllRounds = size_t{1} << 23;

  const size_t by_nodes = std::max(kLeastRounds, kNodesInAllRounds / (other.graph().size() + 1));
  const size_t allowed_numbers = kNumbersInAllRounds + kLeastRounds * other.form().stored;
  const size_t by_numbers = 1 + allowed_numbers / (other.form().derived + 1);
  return std::min(by_nodes, by_numbers);
}

}  // namespace mxviz::diff
