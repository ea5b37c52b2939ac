#include <algorithm>
#include <cmath>

#include "onnx_ops/arrays.h"
#include "onnx_ops/definition.h"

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

Arrays evaluate_softmax(const NodeFacts& node) {
  const Array& data = *node.facts(In(0)).value;
  const int64_t axis = data.shape().axis(int_of(node.node(), "axis"));
  const int64_t length = data.dims()[axis];
  const int64_t stride = strides_of(data.dims())[axis];
  std::vector<double> values = data.numbers();
  for (int64_t line = 0; line < std::ssize(values) / length; ++line) {
    double* const first = &values[line / stride * stride * length + line % stride];
    double largest = *first;
    for (int64_t index = 0; index < length; ++index) largest = std::max(largest, first[index * stride]);
    double sum = 0;
    for (int64_t index = 0; index < length; ++index) sum += std::exp(first[index * stride] -= largest);
    for (int64_t index = 0; index < length; ++index) first[index * stride] -= std::log(sum);
  }
  if (node.node().op == "Softmax") std::ranges::transform(values, values.begin(), [](double x) { return std::exp(x); });
  return {Array::of_numbers(data.dtype(), data.dims(), values)};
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
     "epsilon:float=1e-5 momentum:float=0.9 training_mode:int=0", infer_per_channel},
    {"InstanceNormalization", kNormalisation, "input:T scale:T:weight B:T:weight -> output:T", "epsilon:float=1e-5",
     infer_per_channel},
    {"GroupNormalization", kNormalisation, "X:T scale:T:weight bias:T:weight -> Y:T",
     "epsilon:float=1e-5 num_groups:int! stash_type:int=1", like_first_input},
    {"LayerNormalization", kNormalisation,
     "X:T Scale:T:weight B?:T:weight -> Y:T Mean?:@stash_type InvStdDev?:@stash_type",
     "axis:int=-1 epsilon:float=1e-5 stash_type:int=1", infer_layer_norm},
    {"RMSNormalization", kNormalisation, "X:* scale:T:weight -> Y:T", "axis:int=-1 epsilon:float=1e-5 stash_type:int=1",
     infer_layer_norm},
    {"MeanVarianceNormalization", kNormalisation, "X:T -> Y:T", "axes:ints epsilon:float", like_first_input},
    {.name = "LRN", .family = kNormalisation, .ports = "X:T -> Y:T",
     .attributes = "alpha:float=0.0001 beta:float=0.75 bias:float=1 size:int!", .infer = like_first_input,
     .detail = [](const Node& node) { return fmt::format("size {}", int_of(node, "size")); }},
    along_axis("LpNormalization", kNormalisation, nullptr, "axis:int=-1 p:int=2"),
    along_axis("Softmax", Family::activation, evaluate_softmax),
    along_axis("LogSoftmax", Family::activation, evaluate_softmax),
    along_axis("Hardmax", Family::activation, nullptr),
};
// clang-format on

}  // namespace

Definitions normalisation_operators() { return kNormalisations; }

}  // namespace mxviz::onnx_ops
