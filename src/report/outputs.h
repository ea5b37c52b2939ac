// The forms of `mxviz outputs`.
#pragma once

#include <vector>

#include "analysis/infer/analysis.h"
#include "base/json/json.h"
#include "report/table.h"

namespace mxviz::report {

Json::Members outputs_json(const Analysis& analysis, const std::vector<TensorRef>& tensors);
Table outputs_table(const Analysis& analysis, const std::vector<TensorRef>& tensors, bool with_hidden);

}  // namespace mxviz::report
