#include "analysis/diff/form/moves.h"

#include <algorithm>
#include <numeric>

#include "analysis/diff/form/view.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

constexpr size_t kPadValueInput = 2;

bool counts_from_zero(const Ints& places) {
  for (int64_t index = 0; index < std::ssize(places); ++index) {
    if (places[index] != index) return false;
  }
  return true;
}

bool lacks_pad_value(const NodeFacts& node) { return node.node().op == "Pad" && !node.has(In(kPadValueInput)); }

// Only so that the evaluator reads that input. Which tensor it names does not matter.
void add_pad_value_input(Node& pad) {
  pad.inputs.resize(std::max(pad.inputs.size(), kPadValueInput + 1));
  pad.inputs[kPadValueInput] = pad.inputs[0];
}

std::vector<const Array*> pointers_to(const std::vector<std::optional<Array>>& values) {
  std::vector<const Array*> pointers;
  pointers.reserve(values.size());
  for (const std::optional<Array>& value : values) pointers.push_back(value ? &*value : nullptr);
  return pointers;
}

}  // namespace

// A constant that is one number throughout has one place, so that a Pad with 0 equals a Concat with zeros.
Array MoveTracer::places_of_origin(const Operand& origin) {
  // A fill is one term whatever its size, also where no double holds its number.
  const std::optional<Array>& value = terms_[origin].value;
  const bool is_one_number = terms_.scalar(origin) || (value && value->size() == 1);
  const Operand elements = is_one_number ? terms_.first_element(origin).seen_as({1}) : flat(origin);

  const auto [entry, is_new] = first_places_.try_emplace({elements.term, elements.index}, next_place_);
  if (is_new) {
    origins_.emplace(next_place_, elements);
    next_place_ += std::max<int64_t>(elements.shape.elements().number(), 1);
  }

  const int64_t first_place = entry->second;
  Ints places(origin.shape.elements().number(), first_place);
  if (!is_one_number) std::iota(places.begin(), places.end(), first_place);
  return Array::of_integers(DType::int64, *origin.shape.numbers(), places);
}

std::optional<Array> MoveTracer::places_of_input(TensorRef tensor, const TensorFacts& facts,
                                                 const OperandReader& read) {
  constexpr double kWorkPerPlace = 16;
  if (is_traced(tensor)) return places_.at(tensor);
  if (!facts.shape.numbers() || !facts.dtype) return std::nullopt;

  const double work = kWorkPerPlace * static_cast<double>(facts.shape.elements().number());
  if (work > work_left_) return std::nullopt;
  work_left_ -= work;
  return places_of_origin(read(tensor));
}

bool MoveTracer::trace(NodeId id, const NodeFacts& node, const OperandReader& read) {
  // The 0 that a Pad adds by default needs a place too.
  Node complete = node.node();
  const bool pads_with_default = lacks_pad_value(node);
  if (pads_with_default) add_pad_value_input(complete);

  const MaybeDType dtype = node.dtype(Out());
  if (!complete.rule || !dtype || !onnx_ops::only_moves_elements(complete)) return false;

  // The inputs that are moved are replaced by their places. The others, such as indices, must be constants.
  std::vector<std::optional<Array>> values(complete.inputs.size());
  for (size_t index = 0; index < values.size(); ++index) {
    if (!complete.inputs[index].present()) continue;

    const TensorFacts& facts = node.facts(In(index));
    if (pads_with_default && index == kPadValueInput) {
      values[index] = places_of_origin(terms_.filled_with(0, Shape::scalar(), *dtype));
    } else if (onnx_ops::is_moved_input(complete, index)) {
      values[index] = places_of_input(complete.inputs[index], facts, read);
    } else {
      values[index] = facts.value;
    }
    if (!values[index]) return false;
  }

  const std::optional<std::vector<Array>> results = onnx_ops::evaluate(complete, pointers_to(values), work_left_);
  if (!results) return false;

  for (uint32_t index = 0; index < results->size(); ++index) places_.emplace(TensorRef{id, index}, (*results)[index]);
  return true;
}

// The places are numbered anew, with the origins in the order in which their elements first appear in the result. That
// order is the same for every spelling: Concat(a, b) reversed lists b first, whichever of the two was read first.
Operand MoveTracer::term_for(TensorRef traced, const TensorFacts& facts) {
  Term term{.op = std::string(kMoves), .steps = {traced.node}};
  Ints places = places_.at(traced).integers();
  std::map<int64_t, int64_t> new_first_places;  // by old first place
  int64_t place_count = 0;
  for (int64_t& place : places) {
    const auto& [first_place, origin] = *std::prev(origins_.upper_bound(place));
    const auto [entry, is_new] = new_first_places.try_emplace(first_place, place_count);
    if (is_new) {
      term.operands.push_back(origin);
      place_count += origin.shape.elements().number();
    }
    place += entry->second - first_place;
  }

  const bool is_whole_origin = term.operands.size() == 1 && place_count == std::ssize(places);
  if (is_whole_origin && counts_from_zero(places)) return term.operands[0];

  term.attributes = {{"places", Array::of_integers(DType::int64, {std::ssize(places)}, places)}};
  return terms_.add(std::move(term), facts.shape, facts.dtype);
}

}  // namespace mxviz::diff
