// The inputs of a model, as a user names them.
#pragma once

#include <string>
#include <vector>

#include "analysis/infer/analysis.h"

namespace mxviz::names {

std::vector<NodeId> distinct_inputs(const Analysis& analysis);  // the first of each name
std::vector<std::string> input_names(const Graph& graph);       // as it is with no shape given

}  // namespace mxviz::names
