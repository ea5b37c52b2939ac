#include "ops/mxnet_ops/math/families.h"

namespace mxviz::mxnet_ops {

void add_math_operators(Catalogue& catalogue) {
  math::add_binary(catalogue);
  math::add_casts(catalogue);
  math::add_checks(catalogue);
  math::add_einsum(catalogue);
  math::add_factorisations(catalogue);
  math::add_graph_samplers(catalogue);
  math::add_matrices(catalogue);
  math::add_norms(catalogue);
  math::add_numerics(catalogue);
  math::add_numpy_samplers(catalogue);
  math::add_optimizers(catalogue);
  math::add_outer_products(catalogue);
  math::add_piecewise(catalogue);
  math::add_products(catalogue);
  math::add_reductions(catalogue);
  math::add_samplers(catalogue);
  math::add_solvers(catalogue);
  math::add_statistics(catalogue);
  math::add_unary(catalogue);
}

}  // namespace mxviz::mxnet_ops
