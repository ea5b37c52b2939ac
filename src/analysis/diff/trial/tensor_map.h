// The alignment pairs terms, but a trial runs steps. This finds the tensors of the steps that hold each term.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "analysis/diff/aligned.h"

namespace mxviz::diff {

class TensorMap {
 public:
  explicit TensorMap(const Aligned& models);

  TermId term_of(Which side, TensorRef tensor) const;  // kNoTerm where the normal form has none
  // The first tensor with the elements of that output of the term. Absent if the term lies inside a step.
  TensorRef tensor_of(Which side, TermId term, uint32_t index) const;
  // Our first tensor with the same elements, if the alignment takes both models to have them. Else absent.
  TensorRef shared_tensor(Which side, TensorRef tensor) const;

  const Aligned& models;

 private:
  using Key = std::pair<uint32_t, uint32_t>;  // a term or its number, and an output of it

  const Operand& operand_of(Which side, TensorRef tensor) const;
  std::optional<Key> number_of(Which side, TensorRef tensor) const;
  void add(Which side, TensorRef tensor);

  Both<std::map<Key, TensorRef>> by_term_;
  Both<std::map<Key, TensorRef>> by_number_;
};

}  // namespace mxviz::diff
