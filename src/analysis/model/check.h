#pragma once

#include "analysis/model/model.h"

namespace mxviz::model {

// The model's findings, and those that only a look for trouble turns up. Reads all the weights.
Findings check(const Model& model);

}  // namespace mxviz::model
