#pragma once

#include <vector>

#include "infer/analysis.h"
#include "model/request.h"

namespace mxviz::model {

// What --shape and --dtype say of the variables of `graph`. Names are looked up in `whole`, of which it is the part
// with the nodes `kept`. Throws Failure.
Givens read_givens(const Request& request, const Graph& whole, const Graph& graph, const std::vector<NodeId>& kept);

// A warning with the flags to add, when inputs have no shape.
Findings missing_shapes(const Analysis& analysis, const Givens& givens);

}  // namespace mxviz::model
