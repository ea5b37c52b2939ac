// One function for each family file of this folder.
#pragma once

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::neural {

void add_activations(Catalogue& catalogue);
void add_attention(Catalogue& catalogue);
void add_batch_norms(Catalogue& catalogue);
void add_cached_graphs(Catalogue& catalogue);
void add_control_flow(Catalogue& catalogue);
void add_convolutions(Catalogue& catalogue);
void add_deformable_convolutions(Catalogue& catalogue);
void add_dense_layers(Catalogue& catalogue);
void add_foreach(Catalogue& catalogue);
void add_fused_operators(Catalogue& catalogue);
void add_intgemm_operators(Catalogue& catalogue);
void add_losses(Catalogue& catalogue);
void add_normalisations(Catalogue& catalogue);
void add_patch_operators(Catalogue& catalogue);
void add_poolings(Catalogue& catalogue);
void add_quantized_arrays(Catalogue& catalogue);
void add_quantized_layers(Catalogue& catalogue);
void add_quantizers(Catalogue& catalogue);
void add_recurrent_layers(Catalogue& catalogue);
void add_sequence_operators(Catalogue& catalogue);
void add_softmaxes(Catalogue& catalogue);

}  // namespace mxviz::mxnet_ops::neural
