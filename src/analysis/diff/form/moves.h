// Decides exactly what a run of Transposes, Slices, Concats and the like does, by running it on the places of the
// elements. Reshape to 2×3, Transpose, Reshape to 6 and Gather of [0, 3, 1, 4, 2, 5] come out as one term.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "analysis/diff/form/site.h"

namespace mxviz::diff {

class MoveTracer {
 public:
  explicit MoveTracer(Builder& terms) : terms_(terms) {}

  // Follows the elements through a node that only moves them. False for any other node, and for one that is too large.
  // `read` gives the operand for a tensor that was not traced.
  bool trace(NodeId id, const NodeFacts& node, const std::function<Operand(TensorRef)>& read);

  bool has(TensorRef tensor) const { return places_.contains(tensor); }
  Operand term_for(TensorRef tensor, const TensorFacts& facts);  // of one that it has

 private:
  Array places_of(const Operand& source);

  Builder& terms_;
  // Each element of each source has a place of its own.
  std::map<int64_t, Operand> sources_;  // by first place
  std::map<std::pair<TermId, uint32_t>, int64_t> first_places_;
  int64_t next_place_ = 0;
  std::unordered_map<TensorRef, Array> places_;
  double steps_left_ = 5e8;
};

}  // namespace mxviz::diff
