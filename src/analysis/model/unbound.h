// What a variable is that has neither an array nor a given shape. A symbol file does not say, so this weighs the signs.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/model/model.h"

namespace mxviz::model {

enum class Unbound : uint8_t {
  no,            // an operator, a label, or a variable with an array or a given shape
  input,         // as far as one can tell: data, a mask, the first state of an RNN
  maybe_weight,  // it has a declared shape, or an unknown operator reads it beside its data
  weight,
};

std::vector<Unbound> unbound_variables(const Model& model);  // by node

// The error that the weights file has no array for these variables.
Finding lacking_arrays(const Model& model, const std::vector<NodeId>& weights);
// The warning that it has none for these, which may be inputs.
Finding arrays_or_inputs(const Model& model, const std::vector<NodeId>& variables);

}  // namespace mxviz::model
