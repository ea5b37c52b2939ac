#pragma once

#include "analysis/infer/analysis.h"

namespace mxviz::model {

// Where shape conflicts come from the weights file, reports each array that does not fit in their place, and infers
// again without those arrays.
void blame_misshapen_weights(Analysis& analysis, const Givens& givens);

}  // namespace mxviz::model
