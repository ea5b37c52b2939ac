// Decides exactly what a run of Transposes, Slices, Concats and the like does.
//
// Each element that goes into the run gets a number, its place. The operators are run on those numbers, and the result
// is one term that lists them. For x of 6 elements, these two give the same list:
//   Reshape to 2×3, Transpose, Reshape to 6
//   Gather of [0, 3, 1, 4, 2, 5]
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "analysis/diff/form/builder.h"
#include "base/graph/context.h"

namespace mxviz::diff {

class MoveTracer {
 public:
  using OperandReader = std::function<Operand(TensorRef)>;

  explicit MoveTracer(Builder& terms) : terms_(terms) {}

  // Follows the elements through a node that only moves them. False for any other node, and for one that is too large.
  // `read` gives the operand for a tensor that was not traced.
  bool trace(NodeId id, const NodeFacts& node, const OperandReader& read);

  bool is_traced(TensorRef tensor) const { return places_.contains(tensor); }
  Operand term_for(TensorRef traced, const TensorFacts& facts);

 private:
  // None if the tensor's shape is not known, or if it is too large.
  std::optional<Array> places_of_input(TensorRef tensor, const TensorFacts& facts, const OperandReader& read);
  Array places_of_origin(const Operand& origin);

  Builder& terms_;
  // An origin is an operand that goes into a run. Its elements have consecutive places.
  std::map<int64_t, Operand> origins_;                           // by first place
  std::map<std::pair<TermId, uint32_t>, int64_t> first_places_;  // by the origin's term and output
  int64_t next_place_ = 0;
  std::unordered_map<TensorRef, Array> places_;  // of each tensor that was traced
  double work_left_ = 5e8;                       // in the evaluator's steps
};

}  // namespace mxviz::diff
