#include "analysis/diff/trial/tensor_map.h"

namespace mxviz::diff {

TensorMap::TensorMap(const Aligned& models) : models(models) {
  for (const Which side : kBothSides) {
    const Graph& graph = models.sides[side].graph();
    for (NodeId step = 0; step < graph.size(); ++step) {
      for (uint32_t index = 0; index < graph[step].outputs.size(); ++index) add(side, {step, index});
    }
  }
}

void TensorMap::add(Which side, TensorRef tensor) {
  const Operand& operand = operand_of(side, tensor);
  if (operand.present()) by_term_[side].try_emplace({operand.term, operand.index}, tensor);
  if (const std::optional<Key> number = number_of(side, tensor)) by_number_[side].try_emplace(*number, tensor);
}

const Operand& TensorMap::operand_of(Which side, TensorRef tensor) const {
  return models.form(side).tensors[models.sides[side].graph().tensor_index(tensor)];
}

TermId TensorMap::term_of(Which side, TensorRef tensor) const { return operand_of(side, tensor).term; }

std::optional<TensorMap::Key> TensorMap::number_of(Which side, TensorRef tensor) const {
  const Operand& operand = operand_of(side, tensor);
  if (!operand.present()) return std::nullopt;

  const Alignment& alignment = models.alignment;
  const uint32_t number = side == Which::ours ? alignment.numbers[operand.term] : alignment.other_numbers[operand.term];
  if (number == Alignment::kUnnumbered) return std::nullopt;
  return Key(number, operand.index);
}

TensorRef TensorMap::tensor_of(Which side, TermId term, uint32_t index) const {
  const Term& own = models.form(side)[term];
  if (own.op == kOutput) return own.operands[0].graph_tensor;
  const auto found = by_term_[side].find({term, index});
  return found == by_term_[side].end() ? TensorRef{} : found->second;
}

TensorRef TensorMap::shared_tensor(Which side, TensorRef tensor) const {
  const std::optional<Key> number = number_of(side, tensor);
  const bool both_have_it = number && by_number_.ours.contains(*number) && by_number_.theirs.contains(*number);
  return both_have_it ? by_number_.ours.at(*number) : TensorRef{};
}

}  // namespace mxviz::diff
