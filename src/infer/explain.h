#pragma once

#include "diag/finding.h"
#include "infer/facts.h"

namespace mxviz {

// Completes what a rule threw: names the node, and for a conflict says what each input is and where that came from.
void explain(Finding& finding, const Graph& graph, const Facts& facts, NodeId id);

}  // namespace mxviz
