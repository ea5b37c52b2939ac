// Numbers to try two models on.
#pragma once

#include <vector>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

struct Draw {
  enum class Kind : uint8_t {
    anywhere,  // in `range`
    halves,    // multiples of 0.5, where operators round one way or the other
    wholes,    // indices and masks
    landmark,  // at and around a constant of the region, such as the 255 that it clips to
  };
  Kind kind;
  Range range;
  // An overflow on one side only is a difference on ordinary numbers. On larger ones it is an edge case.
  bool is_ordinary = true;
  uint64_t seed = 0;
};

std::vector<Draw> draws_for(const std::vector<double>& landmarks);

// `possible` is what the tensor can hold in the model: after a Relu, nothing negative.
Array drawn(const Draw& draw, DType dtype, const Ints& dims, const Range& possible, uint64_t seed);

// Each element a few units of the last place up or down, as another order of summing might have left it. `direction`
// is 1 or -1, and turns the same pattern round.
Array shaken(const Array& array, int direction, uint64_t seed);

}  // namespace mxviz::diff
