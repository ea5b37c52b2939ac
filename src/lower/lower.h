#pragma once

#include "infer/analysis.h"

namespace mxviz {

// An MXNet graph as ONNX operators, as rewrite() describes. A blocked operator becomes a gap and an error, whose help
// has the `--head` flags for the part before it. Weights without a value stay free variables, with their role.
Analysis lower(const Analysis& model);

}  // namespace mxviz
