// Turns settled suspects into the numbered findings of a report.
#pragma once

#include <vector>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

// In the data-flow order of the first model.
std::vector<Difference> findings_of(const Suspects& suspects, Sides sides);

}  // namespace mxviz::diff
