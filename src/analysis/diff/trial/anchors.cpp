#include "analysis/diff/trial/anchors.h"

namespace mxviz::diff {

Anchors::Anchors(const Side& model, const Side& other, const Alignment& alignment)
    : sides_{&model, &other}, numbers_{&alignment.numbers, &alignment.other_numbers} {
  for (const size_t which : {kModel, kOther}) {
    const Graph& graph = side(which).graph();
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (uint32_t index = 0; index < graph[id].outputs.size(); ++index) {
        const TensorRef tensor{id, index};
        const Operand& held = side(which).form().tensors[graph.tensor_index(tensor)];
        if (held.present()) by_term_[which].try_emplace({held.term, held.index}, tensor);
        if (const std::optional<Key> number = number_of(which, tensor)) by_number_[which].try_emplace(*number, tensor);
      }
    }
  }
}

TermId Anchors::term_of(size_t which, TensorRef tensor) const {
  return side(which).form().tensors[side(which).graph().tensor_index(tensor)].term;
}

std::optional<Anchors::Key> Anchors::number_of(size_t which, TensorRef tensor) const {
  const Operand& held = side(which).form().tensors[side(which).graph().tensor_index(tensor)];
  if (!held.present() || (*numbers_[which])[held.term] == Alignment::kUnnumbered) return std::nullopt;
  return Key((*numbers_[which])[held.term], held.index);
}

TensorRef Anchors::tensor_of(size_t which, TermId term, uint32_t index) const {
  const Term& own = side(which).form()[term];
  if (own.op == kOutput) return own.operands[0].graph_tensor;
  const auto found = by_term_[which].find({term, index});
  return found == by_term_[which].end() ? TensorRef{} : found->second;
}

TensorRef Anchors::shared(size_t which, TensorRef tensor) const {
  const std::optional<Key> number = number_of(which, tensor);
  if (!number || !by_number_[kModel].contains(*number) || !by_number_[kOther].contains(*number)) return {};
  return by_number_[kModel].at(*number);
}

}  // namespace mxviz::diff
