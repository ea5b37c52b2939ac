#pragma once

#include "analysis/model/model.h"

namespace mxviz::check {

// The model's findings, and those that only a look for trouble turns up. Reads all the weights.
Findings all_findings(const model::Model& model);

}  // namespace mxviz::check
