// Decides which variables of two models are inputs, and which of those stand for each other.
#pragma once

#include <set>
#include <string>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

struct InputPairing {
  Both<InputPositions> positions;
  Both<Givens> givens;                   // all inputs of a model that has to be inferred anew, else none
  std::set<std::string> shared_weights;  // that both lack, under one name
  Suspects suspects;
};

// By name, else by position. Each takes the sizes that it leaves open from its counterpart.
InputPairing pair_inputs(const Analysis& model, const Analysis& other);

}  // namespace mxviz::diff
