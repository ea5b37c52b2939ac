// A suspect is a cause at its place, on its way to becoming a finding.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "analysis/diff/explain/cause.h"

namespace mxviz::diff {

// How far a cause, by itself, shows that two models are `different`.
enum class Strength : uint8_t {
  remark,   // not at all
  doubt,    // not at all, but it keeps them from being `equivalent`
  guess,    // only if numbers show it: Add(x, x) looks no more like Mul(x, 2) than like Mul(x, 3)
  setting,  // one operator with other settings or weights: it does, unless numbers show that it is undone
  certain,
};

// Suspects with one root are effects of one fault, and become one finding.
struct Root {
  // What `first` and `second` are, for each kind.
  enum class Kind : uint8_t {
    none,
    mismatch,         // the first mismatch, from which the others follow
    shape_read,       // the tensor of the other model that several steps read in a wrong shape
    shape_since,      // the pair from which the shapes differ
    constants,        // the two constants, which several steps share
    swapped_weights,  // our two constants
    swapped_shifts,   // the two pairs
    gate_order,       // the pair of recurrent layers
    region,           // the pair at which an unproven region starts
    quantisation,
  };
  Kind kind = Kind::none;
  size_t first = 0;
  size_t second = 0;

  auto operator<=>(const Root&) const = default;
};

// What came of a suspect.
struct Ruling {
  enum class Kind : uint8_t {
    remark,
    error,
    // The rest are doubts.
    agrees,         // the numbers do, which is no proof
    may_be_undone,  // by a difference just after it, which could not be tried
    unknown,
  };
  Kind kind = Kind::remark;
  double deviation = 0;  // of an error that numbers showed
  Sizes sizes;           // at which they did
};

inline constexpr size_t kNoPair = SIZE_MAX;

// Nodes are those of the two graphs as the user gave them.
struct Suspect {
  Cause cause;
  Both<NodeId> subjects = {kNoNode, kNoNode};  // that the message speaks of
  Both<std::vector<NodeId>> nodes;             // all that are involved, culprit first
  size_t pair = kNoPair;                       // in the alignment
  Root root;
  Findings explained_faults;  // it is why the other file is invalid in these ways
  Ruling ruling;

  static Suspect at(Both<NodeId> subjects, Cause cause);
  void involve(std::span<const NodeId> ours, std::span<const NodeId> theirs);

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&cause);
  }
  template <typename... AnyOf>
  bool is() const {
    return (std::holds_alternative<AnyOf>(cause) || ...);
  }

  Strength strength() const;
  bool is_error() const { return ruling.kind == Ruling::Kind::error; }
  bool is_doubt() const { return ruling.kind > Ruling::Kind::error; }
};
using Suspects = std::vector<Suspect>;

}  // namespace mxviz::diff
