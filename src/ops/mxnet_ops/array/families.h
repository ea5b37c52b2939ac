// One function for each family file of this folder.
#pragma once

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::arrays {

void add_broadcasts(Catalogue& catalogue);
void add_diagonals(Catalogue& catalogue);
void add_edits(Catalogue& catalogue);
void add_fills(Catalogue& catalogue);
void add_gathers(Catalogue& catalogue);
void add_grids(Catalogue& catalogue);
void add_images(Catalogue& catalogue);
void add_joins(Catalogue& catalogue);
void add_orderings(Catalogue& catalogue);
void add_pads(Catalogue& catalogue);
void add_ranges(Catalogue& catalogue);
void add_reshapes(Catalogue& catalogue);
void add_resizes(Catalogue& catalogue);
void add_scatters(Catalogue& catalogue);
void add_selections(Catalogue& catalogue);
void add_slices(Catalogue& catalogue);
void add_splits(Catalogue& catalogue);
void add_squeezes(Catalogue& catalogue);
void add_transposes(Catalogue& catalogue);

}  // namespace mxviz::mxnet_ops::arrays
