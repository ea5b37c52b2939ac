// Infers both models with numbers for their named sizes, to see whether they differ there.
#pragma once

#include <optional>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/sizes/sizes.h"

namespace mxviz::diff {

// At larger sizes, a model may fail only because the elements of its tensors cannot be counted.
bool are_realistic(const Sizes& sizes);

// Only one of the two runs at these sizes, or an output has another shape. None if neither is sure.
std::optional<Suspect> difference_at(Sides sides, const Sizes& sizes);

}  // namespace mxviz::diff
