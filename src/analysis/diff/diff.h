#pragma once

#include "analysis/diff/result.h"
#include "analysis/infer/analysis.h"

namespace mxviz::diff {

struct Comparison {
  // The two models at the input shapes at which they were compared: what one leaves open is taken from the other.
  // Node ids are unchanged.
  Analysis model, other;
  Result result;
};

// Either may be an MXNet or an ONNX graph. Their `findings` hold those of their readers too: a model that is invalid
// differs from every other, and the rest of it is still compared. Throws Failure past a limit.
// With `structure_only`, it is no cause for doubt that the other model lacks weights which the first has.
Comparison compare(const Analysis& model, const Analysis& other, bool structure_only = false);

}  // namespace mxviz::diff
