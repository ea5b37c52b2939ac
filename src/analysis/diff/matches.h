// Turns the alignment, which pairs terms, into groups of the nodes that the user gave.
#pragma once

#include <vector>

#include "analysis/diff/aligned.h"
#include "analysis/diff/result.h"

namespace mxviz::diff {

// As Result::matches describes. All states are `equal`.
std::vector<Match> matches_of(const Aligned& models);

}  // namespace mxviz::diff
