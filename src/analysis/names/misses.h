// Why a typed name is not in the graph, what is there, and what to type instead.
#pragma once

#include <string_view>

#include "analysis/names/typed.h"
#include "base/graph/graph.h"

namespace mxviz::names {

Finding explain_miss(const Graph& graph, const Typed& typed, std::string_view what);  // `what` was sought: "output"
Finding explain_hidden(const Graph& graph, const Typed& typed, TensorRef tensor);
Finding explain_missing_input(const Graph& graph, const Typed& typed);

}  // namespace mxviz::names
