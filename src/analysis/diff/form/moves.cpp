#include "analysis/diff/form/moves.h"

#include <algorithm>
#include <numeric>

#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

bool counts_from_zero(const Ints& places) {
  for (int64_t index = 0; index < std::ssize(places); ++index) {
    if (places[index] != index) return false;
  }
  return true;
}

}  // namespace

// A constant that is one number throughout has one place, so that a Pad with 0 equals a Concat with zeros.
Array MoveTracer::places_of(const Operand& source) {
  const std::optional<double> filling = terms_.scalar(source);
  const Operand whole =
      filling ? terms_.constant(Array::of_numbers(*source.dtype, {}, {&*filling, 1}), Shape{1}, source.dtype)
              : flat(source);
  const auto [first, is_new] = first_places_.try_emplace({whole.term, whole.index}, next_place_);
  if (is_new) {
    sources_.emplace(next_place_, whole);
    next_place_ += std::max<int64_t>(whole.shape.elements().number(), 1);
  }
  Ints places(source.shape.elements().number(), first->second);
  if (!filling) std::iota(places.begin(), places.end(), first->second);
  return Array::of_integers(DType::int64, *source.shape.numbers(), places);
}

bool MoveTracer::trace(NodeId id, const NodeFacts& node, const std::function<Operand(TensorRef)>& read) {
  constexpr double kStepsPerPlace = 16;
  constexpr size_t kPadValue = 2;
  const MaybeDType dtype = node.dtype(Out());
  Node complete = node.node();
  const bool pads_with_zero = complete.op == "Pad" && !node.has(In(kPadValue));  // which needs a place too
  if (pads_with_zero) {
    complete.inputs.resize(std::max(complete.inputs.size(), kPadValue + 1));
    complete.inputs[kPadValue] = complete.inputs[0];
  }
  if (!complete.rule || !dtype || !onnx_ops::only_moves_elements(complete)) return false;

  std::vector<std::optional<Array>> values(complete.inputs.size());
  for (size_t index = 0; index < values.size(); ++index) {
    if (!complete.inputs[index].present()) continue;
    const TensorFacts& facts = node.facts(In(index));
    if (pads_with_zero && index == kPadValue) {
      values[index] = places_of(terms_.constant(Array::of_integers(*dtype, {}, Ints{0}), Shape::scalar(), dtype));
    } else if (!onnx_ops::is_moved_input(complete, index)) {
      values[index] = facts.value;
    } else if (has(complete.inputs[index])) {
      values[index] = places_.at(complete.inputs[index]);
    } else if (facts.shape.numbers() && facts.dtype) {
      const double steps = kStepsPerPlace * static_cast<double>(facts.shape.elements().number());
      if (steps > steps_left_) return false;
      steps_left_ -= steps;
      values[index] = places_of(read(complete.inputs[index]));
    }
    if (!values[index]) return false;
  }
  std::vector<const Array*> inputs(values.size());
  std::ranges::transform(values, inputs.begin(), [](const auto& value) { return value ? &*value : nullptr; });
  const std::optional<std::vector<Array>> results = onnx_ops::evaluate(complete, inputs, steps_left_);
  for (uint32_t index = 0; results && index < results->size(); ++index) {
    places_.emplace(TensorRef{id, index}, (*results)[index]);
  }
  return results.has_value();
}

// The sources are numbered in the order in which their elements first appear, which no spelling changes.
Operand MoveTracer::term_for(TensorRef tensor, const TensorFacts& facts) {
  Ints places = places_.at(tensor).integers();
  Term term{.op = std::string(kMoves), .steps = {tensor.node}};
  std::map<int64_t, int64_t> new_first_places;
  int64_t count = 0;
  for (int64_t& place : places) {
    const auto& [first, source] = *std::prev(sources_.upper_bound(place));
    const auto [new_first, is_new] = new_first_places.try_emplace(first, count);
    if (is_new) {
      term.operands.push_back(source);
      count += source.shape.elements().number();
    }
    place += new_first->second - first;
  }
  if (term.operands.size() == 1 && count == std::ssize(places) && counts_from_zero(places)) return term.operands[0];
  term.attributes = {{"places", Array::of_integers(DType::int64, {std::ssize(places)}, places)}};
  return terms_.add(std::move(term), facts.shape, facts.dtype);
}

}  // namespace mxviz::diff
