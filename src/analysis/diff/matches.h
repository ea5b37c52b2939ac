#pragma once

#include <vector>

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

// The alignment in the nodes of the two given graphs, as Result::matches describes. All states are `equal`.
std::vector<Match> matches_of(const Side& model, const Side& other, const Alignment& alignment);

}  // namespace mxviz::diff
