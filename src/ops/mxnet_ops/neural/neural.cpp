#include "ops/mxnet_ops/neural/families.h"

namespace mxviz::mxnet_ops {

void add_neural_operators(Catalogue& catalogue) {
  neural::add_activations(catalogue);
  neural::add_attention(catalogue);
  neural::add_batch_norms(catalogue);
  neural::add_cached_graphs(catalogue);
  neural::add_control_flow(catalogue);
  neural::add_convolutions(catalogue);
  neural::add_deformable_convolutions(catalogue);
  neural::add_dense_layers(catalogue);
  neural::add_foreach(catalogue);
  neural::add_fused_operators(catalogue);
  neural::add_intgemm_operators(catalogue);
  neural::add_losses(catalogue);
  neural::add_normalisations(catalogue);
  neural::add_patch_operators(catalogue);
  neural::add_poolings(catalogue);
  neural::add_quantized_arrays(catalogue);
  neural::add_quantized_layers(catalogue);
  neural::add_quantizers(catalogue);
  neural::add_recurrent_layers(catalogue);
  neural::add_sequence_operators(catalogue);
  neural::add_softmaxes(catalogue);
}

}  // namespace mxviz::mxnet_ops
