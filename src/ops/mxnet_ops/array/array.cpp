#include "ops/mxnet_ops/array/families.h"

namespace mxviz::mxnet_ops {

void add_array_operators(Catalogue& catalogue) {
  arrays::add_broadcasts(catalogue);
  arrays::add_diagonals(catalogue);
  arrays::add_edits(catalogue);
  arrays::add_fills(catalogue);
  arrays::add_gathers(catalogue);
  arrays::add_grids(catalogue);
  arrays::add_images(catalogue);
  arrays::add_joins(catalogue);
  arrays::add_orderings(catalogue);
  arrays::add_pads(catalogue);
  arrays::add_ranges(catalogue);
  arrays::add_reshapes(catalogue);
  arrays::add_resizes(catalogue);
  arrays::add_scatters(catalogue);
  arrays::add_selections(catalogue);
  arrays::add_slices(catalogue);
  arrays::add_splits(catalogue);
  arrays::add_squeezes(catalogue);
  arrays::add_transposes(catalogue);
}

}  // namespace mxviz::mxnet_ops
