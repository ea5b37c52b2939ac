// Cuts the wires that a reader could not follow. Each stops at one stub, "to conv9", and goes on from another,
// "from mask".
#pragma once

#include "picture/layout/areas.h"

namespace mxviz::layout {

// Cuts each wire that does not lead to a later row, and in a large area also each long one. The stubs stand in the
// rows next to the wire's ends, so no wire may end in row 0.
void cut_wires(Area& area);

// Fills Area::stub_edges, once the wires of all areas are cut.
void list_stub_edges(SplitScene& split);

}  // namespace mxviz::layout
