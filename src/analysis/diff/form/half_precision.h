// Which results have been through floats of 16 bits.
#pragma once

#include <vector>

#include "analysis/infer/facts.h"

namespace mxviz::diff {

// By node: it, or one on the way to it, computes in float16 or bfloat16.
// Constants do not count, and nor does what only depends on a shape: Shape(Cast(x, float16)) is exact.
std::vector<bool> half_precision_nodes(const Graph& graph, const Facts& facts);

}  // namespace mxviz::diff
