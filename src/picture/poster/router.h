// Finds ways for the wires between the strips of a diagram.
#pragma once

#include "picture/poster/diagram.h"

namespace mxviz::poster {

inline constexpr double kWireOverhang = 10;  // how far a wire may run outside its diagram

// Fills the empty wires with lines that run along the axes. None touches a box, or runs along the wire of another
// tensor. Returns false if one has no such way.
bool route_between_strips(const Scene& scene, const Style& style, Diagram& diagram);

}  // namespace mxviz::poster
