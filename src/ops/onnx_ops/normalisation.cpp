#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"

namespace mxviz::onnx_ops {
namespace {

// Every input after the first, and every output after the first, has one value for each channel.
void infer_per_channel(ShapeContext& ctx) {
  const Shape data = ctx.unify(Out(), ctx.shape(In(0)));
  Dim channels;
  if (data.has_rank()) channels = data.rank() == 1 ? 1 : data[1];
  for (size_t index = 1; index < ctx.input_count(); ++index) ctx.unify(In(index), Shape{channels});
  for (size_t index = 1; index < ctx.output_count(); ++index) ctx.unify(Out(index), Shape{channels});
}

void infer_group_norm(ShapeContext& ctx) {
  require_rank_at_least(ctx, 2);
  require_at_least(ctx.node(), "num_groups", 1);
  const Shape data = ctx.shape(In(0));
  if (data.has_rank()) ctx.divide_evenly(data[1], int_of(ctx.node(), "num_groups"), "the input's channels");
  like_first_input(ctx);
}

void infer_layer_norm(ShapeContext& ctx) {
  const Shape data = ctx.unify(Out(), ctx.shape(In(0)));
  if (!data.has_rank()) return;
  const int64_t axis = data.axis(int_of(ctx.node(), "axis"));
  require_stretches_to(ctx, ctx.shape(In(1)), data, "the scale");
  require_stretches_to(ctx, ctx.shape(In(2)), data, "the bias");
  for (const size_t output : {1, 2}) ctx.unify(Out(output), data.until(axis) + Shape::of_rank(data.rank() - axis, 1));
}

void infer_along_axis(ShapeContext& ctx) {
  const Shape data = ctx.unify(Out(), ctx.shape(In(0)));
  if (data.has_rank()) data.axis(int_of(ctx.node(), "axis"));
}

constexpr Definition along_axis(std::string_view name, Family family, Arrays (*evaluate)(const NodeFacts&),
                                std::string_view attributes = "axis:int=-1") {
  return {.name = name,
          .family = family,
          .ports = "input:T -> output:T",
          .attributes = attributes,
          .infer = infer_along_axis,
          .evaluate = evaluate,
          .detail = axis_detail};
}

constexpr Family kNormalisation = Family::normalisation;

// clang-format off
constexpr Definition kNormalisations[] = {
    {"BatchNormalization", kNormalisation,
     "X:T scale:U:weight B:U:weight input_mean:V:state input_var:V:state -> Y:T running_mean?:V running_var?:V",
     "epsilon:float=1e-5 momentum:float=0.9 training_mode:int=0", infer_per_channel, kernels::batch_normalisation},
    {"InstanceNormalization", kNormalisation, "input:T scale:T:weight B:T:weight -> output:T", "epsilon:float=1e-5",
     infer_per_channel, kernels::group_normalisation},
    {"GroupNormalization", kNormalisation, "X:T scale:T:weight bias:T:weight -> Y:T",
     "epsilon:float=1e-5 num_groups:int! stash_type:int=1", infer_group_norm, kernels::group_normalisation},
    {"LayerNormalization", kNormalisation,
     "X:T Scale:T:weight B?:T:weight -> Y:T Mean?:@stash_type InvStdDev?:@stash_type",
     "axis:int=-1 epsilon:float=1e-5 stash_type:int=1", infer_layer_norm, kernels::layer_normalisation},
    {"RMSNormalization", kNormalisation, "X:* scale:T:weight -> Y:T", "axis:int=-1 epsilon:float=1e-5 stash_type:int=1",
     infer_layer_norm, kernels::layer_normalisation},
    {"MeanVarianceNormalization", kNormalisation, "X:T -> Y:T", "axes:ints epsilon:float", like_first_input,
     kernels::mean_variance_normalisation},
    {.name = "LRN", .family = kNormalisation, .ports = "X:T -> Y:T",
     .attributes = "alpha:float=0.0001 beta:float=0.75 bias:float=1 size:int!", .infer = like_first_input,
     .evaluate = kernels::local_response_normalisation,
     .complete = [](Node& node) { require_at_least(node, "size", 1); },
     .detail = [](const Node& node) { return fmt::format("size {}", int_of(node, "size")); },
     .steps = kernels::local_response_steps},
    along_axis("LpNormalization", kNormalisation, kernels::lp_normalisation, "axis:int=-1 p:int=2"),
    along_axis("Softmax", Family::activation, kernels::softmax),
    along_axis("LogSoftmax", Family::activation, kernels::softmax),
    along_axis("Hardmax", Family::activation, kernels::hardmax),
};
// clang-format on

}  // namespace

Definitions normalisation_operators() { return kNormalisations; }

}  // namespace mxviz::onnx_ops
