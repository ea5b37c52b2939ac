// Keeps two graphs side by side narrow, by sharing spots between pieces that the scene did not pair.
#pragma once

#include "picture/layout/areas.h"

namespace mxviz::layout {

// Two lone pieces, one in each panel, share a spot when they stand in one row and lead to the same spot. So do two
// that lead nowhere, when they come from the same spot. The spots are numbered anew.
void pair_lone_pieces(Area& area);

}  // namespace mxviz::layout
