#pragma once

#include "analysis/infer/analysis.h"

namespace mxviz {

// An MXNet graph as ONNX operators, as rewrite() describes. A blocked operator becomes a hole and an error, whose help
// has the heads for the part before it. Weights without a value stay free variables, with their role.
Analysis lower(const Analysis& model);

// Gives each error among `blockers`, whose node_ids are nodes of `model`, the heads that leave out all of
// them.
void suggest_heads(Findings& blockers, const Graph& model);

}  // namespace mxviz
