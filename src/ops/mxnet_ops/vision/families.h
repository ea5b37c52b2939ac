// One function for each family file of this folder.
#pragma once

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::vision {

void add_box_nms(Catalogue& catalogue);
void add_box_operators(Catalogue& catalogue);
void add_multibox_operators(Catalogue& catalogue);
void add_proposals(Catalogue& catalogue);
void add_region_operators(Catalogue& catalogue);

}  // namespace mxviz::mxnet_ops::vision
