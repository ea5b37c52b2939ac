#pragma once

#include <cstdint>

#include "analysis/infer/analysis.h"
#include "ops/mxnet_ops/registry.h"

namespace mxviz::model {

bool is_shape_conflict(const Finding& finding);

// Tries the usual fixes on the first few shape conflicts, and gives as help the first that inference accepts.
// `version` is that of the MXNet that wrote the graph.
void suggest_shape_fixes(Analysis& analysis, const Givens& givens, const mxnet_ops::Registry& operators,
                         int64_t version);

}  // namespace mxviz::model
