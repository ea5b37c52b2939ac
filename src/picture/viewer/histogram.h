// How the values of a weight are spread, for a small chart in the side panel.
#pragma once

#include <cstddef>
#include <vector>

#include "base/graph/array.h"

namespace mxviz::viewer {

// The counts of equally wide ranges from `low` to `high`, which must hold all numbers of the array. Of a large array,
// only a sample is counted. Empty where a chart would say nothing: for a few values, or for equal ones.
std::vector<size_t> histogram_of(const Array& array, double low, double high);

}  // namespace mxviz::viewer
