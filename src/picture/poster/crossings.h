// How tangled the wires of a diagram are.
#pragma once

#include <cstddef>

#include "picture/poster/diagram.h"

namespace mxviz::poster {

// The pairs of wires that cross. Each bend counts as the straight line between its ends.
size_t count_crossings(const Diagram& diagram);

}  // namespace mxviz::poster
