#pragma once

#include <cstdint>

#include "analysis/infer/analysis.h"

namespace mxviz::model {

bool is_shape_conflict(const Finding& finding);

// Tries the usual cures on the first few shape conflicts, and gives as help the first that inference accepts.
// `version` is that of the MXNet that wrote the graph.
void suggest_cures(Analysis& analysis, const Givens& givens, int64_t version);

}  // namespace mxviz::model
