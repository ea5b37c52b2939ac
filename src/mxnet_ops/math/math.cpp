#include "mxnet_ops/definition.h"

namespace mxviz::mxnet_ops {

void add_math_operators(Catalogue& /*catalogue*/) {}

}  // namespace mxviz::mxnet_ops
