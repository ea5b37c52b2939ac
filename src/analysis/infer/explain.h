#pragma once

#include "analysis/infer/facts.h"
#include "base/diag/finding.h"

namespace mxviz {

// Completes what a rule threw: names the node, and for a conflict says what each input is and where that came from.
void explain(Finding& finding, const Graph& graph, const Facts& facts, NodeId id);

}  // namespace mxviz
