// One function for each family file of this folder.
#pragma once

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::math {

void add_binary(Catalogue& catalogue);
void add_casts(Catalogue& catalogue);
void add_checks(Catalogue& catalogue);
void add_einsum(Catalogue& catalogue);
void add_factorisations(Catalogue& catalogue);
void add_graph_samplers(Catalogue& catalogue);
void add_matrices(Catalogue& catalogue);
void add_norms(Catalogue& catalogue);
void add_numerics(Catalogue& catalogue);
void add_numpy_samplers(Catalogue& catalogue);
void add_optimizers(Catalogue& catalogue);
void add_outer_products(Catalogue& catalogue);
void add_piecewise(Catalogue& catalogue);
void add_products(Catalogue& catalogue);
void add_reductions(Catalogue& catalogue);
void add_samplers(Catalogue& catalogue);
void add_solvers(Catalogue& catalogue);
void add_statistics(Catalogue& catalogue);
void add_unary(Catalogue& catalogue);

}  // namespace mxviz::mxnet_ops::math
