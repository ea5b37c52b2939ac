// In what way two constants differ.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/align/weights.h"

namespace mxviz::diff {

struct Diagnosis {
  enum class Pattern : uint8_t {
    none,
    gate_order,
    transposed,  // `axis` and the next
    flipped,     // in space
    reversed,    // on axis 1
    rounded_to_half,
    scaled,     // by `factors`: one, or one for each index on `axis`. NaN where the weights are all 0
    reordered,  // in some other way
  };
  Pattern pattern = Pattern::none;
  size_t axis = 0;
  std::vector<double> factors;
  std::string gates, other_gates;  // a letter for each

  Ints dims, other_dims;
  size_t count = 0;    // of the elements that are off
  double largest = 0;  // by how much
  Ints worst;          // where
  double value = 0, other_value = 0;
  bool is_slight = true;  // none is off by much more than rounding
};

// They have the same size. `gates` has a letter for each gate where they belong to a recurrent layer.
Diagnosis diagnose(const Weights& a, const Weights& b, std::string_view gates = {});

}  // namespace mxviz::diff
