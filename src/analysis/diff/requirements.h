// What named sizes must be for a model to run. The normal form drops reshapes and the like, and with them what they
// demand: Reshape to 1×8 and back to N×8 is nothing to it, but runs only where N is 1.
#pragma once

#include <vector>

#include "analysis/diff/side.h"
#include "analysis/diff/sizes.h"

namespace mxviz::diff {

struct Requirement {
  enum class Kind : uint8_t {
    equal,
    at_least,
    broadcasts,  // the two are equal, or one of them is 1
  };
  Kind kind;
  Dim left, right;
  NodeId step;  // that demands it

  bool holds_at(const Sizes& sizes) const;
  bool says_the_same(const Requirement& other) const;
};
using Requirements = std::vector<Requirement>;

Requirements requirements_of(const Side& side);  // each once, in data-flow order

}  // namespace mxviz::diff
