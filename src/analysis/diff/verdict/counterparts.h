// Findings are shown in the first model's file. This finds the place there for a node that only the other model has.
#pragma once

#include <vector>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

// By node of the other model: our likeliest node for it, or else that of a neighbour. kNoNode when there is none.
using Counterparts = std::vector<NodeId>;
Counterparts counterparts_of(Sides sides, const std::vector<Match>& matches);

// Gives nodes of ours to a suspect that has none, or that is about an extra step.
void place_in_first_model(Suspect& suspect, const Side& other, const Counterparts& counterparts);

}  // namespace mxviz::diff
