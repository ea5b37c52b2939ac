// In what way two constants differ.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "diff/align/weights.h"
#include "diff/result.h"

namespace mxviz::diff {

struct Diagnosis {
  std::string pattern;  // completes "the weights are ": "transposed". Empty when there is none
  bool rescaled = false;
  std::string extent;  // "3 of 216 values are off by up to 0.05"
  Contrast worst;      // whose subject is an index: "[2, 0, 1, 1]"
  bool widespread = false;
};

// They have the same size. `gates` has a letter for each gate where they belong to a recurrent layer.
Diagnosis diagnose(const Weights& a, const Weights& b, std::string_view gates = {});

}  // namespace mxviz::diff
