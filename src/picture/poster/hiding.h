// How much a closed block keeps from the reader, and so which blocks are worth opening or an inset.
#pragma once

#include <vector>

#include "analysis/structure/fold.h"

namespace mxviz::poster {

// Its box says all that there is to say.
bool is_plain(const structure::Block& block);

// Whether an inset may show the block. A stage is no such block, but the units in it are.
bool suits_inset(const structure::BlockTree& tree, structure::BlockId id);

// The blocks that one box stands for.
struct Instances {
  structure::BlockId typical = 0;
  double count = 1;
  bool vary = false;
};
Instances instances_in(const structure::BlockTree& tree, const structure::Part& part);

// These are entropies, so two halves hide less than the whole.
double hidden_if_unnamed(const structure::Block& block);
double hidden_in(const structure::BlockTree& tree, structure::BlockId id);
double hidden_in(const structure::BlockTree& tree, const std::vector<structure::Part>& parts);

// The closed blocks that hide most, with those that look like them. Those that occur twice are left to insets.
std::vector<structure::BlockId> blocks_to_open_next(const structure::BlockTree& tree,
                                                    const std::vector<structure::Part>& parts,
                                                    const std::vector<structure::BlockId>& kept_closed);

}  // namespace mxviz::poster
