// In what way two constants differ: how much, where, and by which pattern.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/align/weights.h"
#include "analysis/diff/both.h"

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
  Both<std::string> gates;  // a letter for each

  Both<Ints> dims;
  size_t count = 0;  // of the elements that are off
  double largest_error = 0;
  Ints worst_index;
  Both<double> worst_values = {};
  bool is_slight = true;  // none is off by much more than rounding
};

// They have the same size. `gates` has a letter for each gate where they belong to a recurrent layer.
Diagnosis diagnose(const Weights& ours, const Weights& theirs, std::string_view gates = {});

}  // namespace mxviz::diff
