// What sequences and time steps have in common: both are periodic stretches of the work graph's order.
//   With one token for each item, "x ABC ABC AB y" has a run of length 8 and period 3.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/structure/finders.h"

namespace mxviz::structure {

using Tokens = std::vector<uint64_t>;  // by position; items that count as alike have equal tokens

Tokens tokens_of(const Search& search, HashField field);

// A stretch of tokens that is at least two periods long.
struct Run {
  Position begin = 0;
  Position end = 0;
  Position period = 0;

  Position length() const { return end - begin; }
  Positions first_period() const { return positions_between(begin, begin + period); }
};

// Calls `use` with each run, starting with those that save the most boxes. Runs may overlap, so `use` marks in `taken`
// the items that it groups, and later runs are cut down to what is still free.
void for_each_free_run(const Search& search, const Tokens& tokens, const std::vector<bool>& taken,
                       const std::function<void(const Run&)>& use);

// Cuts a run into whole periods. "ABC ABC AB" could also be "A BCA BCA B" or "AB CAB CAB". With `prefers_most`, a way
// that gives fewer instances is taken only if its cuts are narrower.
std::vector<Positions> instances_of(const Search& search, const Run& run, bool prefers_most);

// The whole periods of the run after its first `shift` items.
std::vector<Positions> instances_from(const Run& run, Position shift);

}  // namespace mxviz::structure
