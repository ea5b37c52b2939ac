// The forms of `mxviz outputs`.
#pragma once

#include <vector>

#include "infer/analysis.h"
#include "report/json.h"
#include "report/table.h"

namespace mxviz::report {

Json::Members outputs_json(const Analysis& analysis, const std::vector<TensorRef>& tensors);
Table outputs_table(const Analysis& analysis, const std::vector<TensorRef>& tensors, bool with_hidden);

}  // namespace mxviz::report
