#pragma once

#include "diff/align/alignment.h"
#include "diff/result.h"
#include "diff/side.h"

namespace mxviz::diff {

// The findings, the matches and the verdict. `earlier` are the findings on inputs and outputs.
Result judge(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment,
             std::vector<Difference> earlier);

}  // namespace mxviz::diff
