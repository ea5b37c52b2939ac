#include "ops/mxnet_ops/vision/families.h"

namespace mxviz::mxnet_ops {

void add_vision_operators(Catalogue& catalogue) {
  vision::add_box_operators(catalogue);
  vision::add_box_nms(catalogue);
  vision::add_multibox_operators(catalogue);
  vision::add_proposals(catalogue);
  vision::add_region_operators(catalogue);
}

}  // namespace mxviz::mxnet_ops
