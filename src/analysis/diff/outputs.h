// Decides which outputs of two models stand for each other.
#pragma once

#include <vector>

#include "analysis/diff/inputs.h"

namespace mxviz::diff {

struct OutputPairing {
  Both<std::vector<size_t>> heads;  // side by side
  Suspects suspects;
};

// By name, else by what they are proven to hold, else by shape and position. May leave normal forms in the sides.
OutputPairing pair_outputs(Both<Side&> sides, const InputPairing& inputs, const FormOptions& options);

}  // namespace mxviz::diff
