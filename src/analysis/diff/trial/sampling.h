// The random numbers that two models are tried on.
#pragma once

#include <vector>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// One way to pick the numbers. A difference may show under only one: Abs and Relu agree on all that is positive.
struct Sampling {
  enum class Kind : uint8_t {
    anywhere,       // in `range`
    halves,         // multiples of 0.5, where operators round one way or the other
    wholes,         // for indices and masks
    near_constant,  // at and around a constant of the region, such as the 255 that it clips to
  };
  Kind kind;
  Range range;
  // On ordinary numbers, an overflow on one side is a difference. On larger ones it is only an edge case.
  bool is_ordinary = true;
  uint64_t seed = 0;
};

// The usual samplings, and one for each of the largest `constants`.
std::vector<Sampling> samplings_for(const std::vector<double>& constants);

// `possible` is what the tensor can hold in the model: after a Relu, nothing negative.
Array random_array(const Sampling& sampling, DType dtype, const Ints& dims, const Range& possible, uint64_t seed);

// Each element a few units of the last place up or down, as another order of summing might have left it. `direction`
// is 1 or -1: with the same seed, what goes up in one goes down in the other.
Array shaken(const Array& array, int direction, uint64_t seed);

}  // namespace mxviz::diff
