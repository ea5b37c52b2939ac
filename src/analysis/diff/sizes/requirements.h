// What named sizes must be for a model to run. The normal form drops reshapes and the like, and with them what they
// demand: it sees nothing in a Reshape of N×8 to 1×8 and back, which runs only where N is 1.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/diff/side.h"
#include "analysis/diff/sizes/sizes.h"

namespace mxviz::diff {

struct Requirement {
  enum class Kind : uint8_t {
    equal,
    at_least,    // `left` is at least `right`: a "bound"
    broadcasts,  // the two are equal, or one of them is 1
  };
  Kind kind;
  Dim left;
  Dim right;
  NodeId step;  // that demands it

  bool is_bound() const { return kind == Kind::at_least; }
  bool holds_at(const Sizes& sizes) const;
  bool says_the_same(const Requirement& other) const;  // as "N is 2" and "2 is N" do
  std::set<std::string> names() const;
};
using Requirements = std::vector<Requirement>;

Requirements requirements_of(const Side& side);  // each once, in data-flow order

}  // namespace mxviz::diff
