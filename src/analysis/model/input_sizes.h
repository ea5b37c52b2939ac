// Advice on the sizes of inputs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/infer/analysis.h"

namespace mxviz::model {

// How many nodes may be inferred in all for the sake of one piece of advice: a fraction of a second.
inline constexpr int64_t kTrialNodes = 60'000;

std::string shape_mention(const std::string& name, const Shape& shape);  // an unknown size is SIZE

// Other sizes to try for an N×C×H×W input, likeliest first.
std::vector<Shape> images_near(const Shape& shape);

// A warning with the shapes to add, when inputs have no shape.
Findings missing_shapes(const Analysis& analysis, const Givens& givens);

}  // namespace mxviz::model
