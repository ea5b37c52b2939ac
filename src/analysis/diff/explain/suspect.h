// A cause on its way to becoming a finding.
#pragma once

#include <compare>
#include <span>

#include "analysis/diff/explain/cause.h"

namespace mxviz::diff {

// What a cause needs before it makes two models `different`.
enum class Standing : uint8_t {
  remark,   // it never does
  doubt,    // nor this, but it keeps them from being `equivalent`
  guess,    // numbers that show it: Add(x, x) against Mul(x, 2) looks no better than against Mul(x, 3)
  setting,  // one operator with other settings or weights: nothing, unless numbers show that it is undone
  certain,
};

// Suspects with one root are effects of one fault, and become one finding.
struct Root {
  enum class Kind : uint8_t { own, gap, shape_read, shape_since, constants, swap, shifts, gates, region, quantisation };
  Kind kind = Kind::own;
  size_t first = 0, second = 0;

  auto operator<=>(const Root&) const = default;
};

// What came of a suspect.
struct Ruling {
  enum class Kind : uint8_t {
    remark,
    error,
    agrees,         // the numbers do
    may_be_undone,  // by a difference just after it, which could not be tried
    unknown,
  };
  Kind kind = Kind::remark;
  double deviation = 0;  // of an error that numbers showed
  Sizes sizes;           // at which they did

  bool is_doubt() const { return kind > Kind::error; }
};

inline constexpr size_t kNoPair = SIZE_MAX;

// Nodes are those of the two graphs as the user gave them.
struct Suspect {
  Cause cause;
  Both<NodeId> subjects = {kNoNode, kNoNode};  // that the message speaks of
  std::vector<NodeId> nodes, other_nodes;      // all that are involved, culprit first
  size_t pair = kNoPair;
  Root root;
  std::vector<Finding> breaks;  // faults of the other file that it explains
  Ruling ruling;

  static Suspect at(NodeId ours, NodeId theirs, Cause cause);
  void involve(std::span<const NodeId> ours, std::span<const NodeId> theirs);

  template <typename T>
  const T* as() const {
    return std::get_if<T>(&cause);
  }
  Standing standing() const;
  bool is_error() const { return ruling.kind == Ruling::Kind::error; }
};
using Suspects = std::vector<Suspect>;

}  // namespace mxviz::diff
