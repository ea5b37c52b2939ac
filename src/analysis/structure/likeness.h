// When two operators count as alike. The hashes here become those of Block, and repeats are found by comparing them.
#pragma once

#include <cstdint>

#include "base/graph/graph.h"

namespace mxviz::structure {

// Adds `value` to a hash. The order of the calls matters; where it must not, hashes are added with `+`.
inline uint64_t mix(uint64_t seed, uint64_t value) {
  const uint64_t shifted = value + 0x9e3779b97f4a7c15 + (seed << 6);
  const uint64_t product = (seed ^ shifted) * 0xbf58476d1ce4e5b9;
  return product ^ (product >> 31);
}

// What the node does: equal for any two convolutions, but not for Activation(relu) and Activation(tanh).
uint64_t operator_hash(const Node& node);

// How it is set up: equal for two convolutions with the same kernel, stride, filters and so on.
uint64_t settings_hash(const Graph& graph, const Node& node);

}  // namespace mxviz::structure
