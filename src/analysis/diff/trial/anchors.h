// The tensors of the two ONNX graphs that the alignment takes to be equal. A trial starts from those, and ends at them.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

inline constexpr size_t kModel = 0, kOther = 1;  // as indices of what both sides have

class Anchors {
 public:
  Anchors(const Side& model, const Side& other, const Alignment& alignment);

  const Side& side(size_t which) const { return *sides_[which]; }
  TermId term_of(size_t which, TensorRef tensor) const;  // kNoTerm where the normal form has none
  // The first tensor with the elements of that output of the term. Absent if the term lies inside a node.
  TensorRef tensor_of(size_t which, TermId term, uint32_t index) const;
  // The first tensor of the model that has these elements, if the other model has them too. Else absent.
  TensorRef shared(size_t which, TensorRef tensor) const;

 private:
  using Key = std::pair<uint32_t, uint32_t>;  // a term or its number, and an output of it
  std::optional<Key> number_of(size_t which, TensorRef tensor) const;

  std::array<const Side*, 2> sides_;
  std::array<const std::vector<uint32_t>*, 2> numbers_;
  std::array<std::map<Key, TensorRef>, 2> by_term_, by_number_;
};

}  // namespace mxviz::diff
