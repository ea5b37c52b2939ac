// Puts the pieces of each area into rows.
#pragma once

#include "picture/layout/areas.h"

namespace mxviz::layout {

// Afterwards no row is empty, and every wire leads to a later row. A wire that would lead back, or too far, has
// become two stubs.
void assign_rows(SplitScene& split);

}  // namespace mxviz::layout
