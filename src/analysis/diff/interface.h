// Pairs the inputs and the outputs of two models.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

struct InputPairing {
  std::map<std::string, size_t> slots, other_slots;  // by name; inputs that are paired share one
  Givens givens, other_givens;                       // all inputs of a model that has to be inferred anew, else none
  std::set<std::string> shared_weights;              // that both lack, under one name
  Suspects suspects;
};

// By name, else by position. Each takes the sizes that it leaves open from its counterpart.
InputPairing pair_inputs(const Analysis& model, const Analysis& other);

struct OutputPairing {
  std::vector<size_t> heads, other_heads;  // side by side
  Suspects suspects;
};

// By name, else by what they are proven to hold, else by shape and position. May leave normal forms in the sides.
OutputPairing pair_outputs(Side& model, Side& other, const InputPairing& inputs, const FormOptions& reading);

}  // namespace mxviz::diff
