// Nodes that stand for a subgraph, which MXNet runs as one kernel, in floats or in 8 bits.
#include <algorithm>
#include <array>

#include "mxnet_ops/neural/families.h"
#include "mxnet_ops/neural/int8.h"
#include "mxnet_ops/neural/subgraph.h"
#include "mxnet_ops/neural/support.h"

namespace mxviz::mxnet_ops::neural {
namespace {

void infer_as_subgraph(ShapeContext& ctx) {
  Boundary known;
  for (size_t i = 0; i < ctx.input_count(); ++i) known.inputs.push_back(shape_and_type(ctx, In(i)));
  for (size_t i = 0; i < ctx.output_count(); ++i) known.outputs.push_back(shape_and_type(ctx, Out(i)));
  const Boundary found = ctx.infer_subgraph(0, known);
  for (size_t i = 0; i < found.inputs.size(); ++i) unify_both(ctx, In(i), found.inputs[i]);
  for (size_t i = 0; i < found.outputs.size(); ++i) unify_both(ctx, Out(i), found.outputs[i]);
}

void lower_as_subgraph(Emitter& out) {
  const Values results = out.inline_subgraph(0, out.inputs());
  for (size_t i = 0; i < results.size(); ++i) out.set_output(i, results[i]);
}

class CachedGraph final : public MxnetOperator {
 public:
  explicit CachedGraph(AttrReader& attrs) {
    attrs.ignore_rest();
    const Graph& graph = subgraph_of(attrs, 0);
    ports_ = {.inputs = ports_of(graph), .outputs = {}};
    for (const TensorRef head : graph.heads) ports_.outputs.push_back({.suffix = graph.name_of(head)});
  }

  Ports ports() const override { return ports_; }
  void infer_shapes(ShapeContext& ctx) const override { infer_as_subgraph(ctx); }
  void infer_types(ShapeContext& /*ctx*/) const override {}  // they cross into the subgraph with the shapes
  Dim macs(const NodeFacts& facts) const override { return facts.subgraph_macs(0); }
  void lower(Emitter& out) const override { lower_as_subgraph(out); }

 private:
  Ports ports_;
};

// Whether MXNet makes the output unsigned after this last operator of a subgraph.
bool is_never_negative(const Node& last) {
  constexpr std::array<std::string_view, 9> kNames = {"relu", "sigmoid", "softrelu", "clip",         "square",
                                                      "sqrt", "exp",     "abs",      "_npi_absolute"};
  const auto* act_type = find_value<std::string>(last.attributes, "act_type");
  return std::ranges::count(kNames, act_type != nullptr ? *act_type : last.op) != 0;
}

// When quantized, the subgraph's inputs are followed by the ranges of those that come as integers.
class Fused : public MxnetOperator {
 public:
  Ports ports() const override {
    Ports ports{.inputs = inputs_};
    for (const size_t input : ranged_) {
      const std::vector<InputPort> with_range = with_range_inputs({inputs_[input]}, 1);
      ports.inputs.insert(ports.inputs.end(), with_range.begin() + 1, with_range.end());
    }
    if (quantized_ && !gives_floats_) ports.outputs = outputs_with_range();
    return ports;
  }

  void infer_shapes(ShapeContext& ctx) const override {
    if (!quantized_) return infer_as_subgraph(ctx);
    Boundary known{.outputs = {{.shape = ctx.shape(Out())}}};
    for (size_t i = 0; i < inputs_.size(); ++i)
      known.inputs.push_back({.shape = ctx.shape(In(i)), .dtype = DType::float32});
    const Boundary found = ctx.infer_subgraph(0, known);
    for (size_t i = 0; i < inputs_.size(); ++i) ctx.unify(In(i), found.inputs[i].shape);
    ctx.unify(Out(), found.outputs.front().shape);
    infer_range_shapes(ctx, inputs_.size());
  }

  void infer_types(ShapeContext& ctx) const override {
    if (!quantized_) return;  // they cross into the subgraph with the shapes
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (std::ranges::count(ranged_, i) == 0) {
        if (inputs_[i].slot != Slot::data) ctx.unify(In(i), DType::float32);
      } else if (inputs_[i].slot == Slot::weight) {
        ctx.unify(In(i), DType::int8);
      }
    }
    const DType calibrated = is_unsigned_ ? DType::uint8 : DType::int8;
    const DType integers = calibration_ ? calibrated : DType::int32;
    ctx.unify(Out(), gives_floats_ ? DType::float32 : integers);
    infer_range_types(ctx, inputs_.size());
  }

  Dim macs(const NodeFacts& facts) const override { return facts.subgraph_macs(0); }

  // The subgraph in floats, on the values that the integers stand for.
  void lower(Emitter& out) const override {
    if (!quantized_) return lower_as_subgraph(out);
    Values inputs = out.inputs();
    inputs.resize(inputs_.size());
    for (size_t i = 0; i < ranged_.size(); ++i) {
      Value& input = inputs[ranged_[i]];
      input = dequantized(out, input, ValueRange::of_inputs(out, inputs_.size() + 2 * i));
    }
    if (quantizes_weight_) inputs[1] = on_int8_grid(out, inputs[1]);
    const Value result = out.inline_subgraph(0, inputs).front();
    out.caveat(Severity::warning, kWithinSteps);
    if (gives_floats_) return out.set_output(result);
    const ValueRange range = calibration_.range(out);
    out.set_output(rescaled(out, result, range.steps_per_unit(out, output_dtype(out)), output_dtype(out)));
    range.set_outputs(out);
  }

  std::string title() const override { return title_; }
  std::string detail() const override { return detail_; }

 protected:
  Fused(AttrReader& attrs, size_t least_inputs)
      : quantized_(attrs.value_or<bool>("quantized", false)),
        gives_floats_(attrs.value_or<bool>("enable_float_output", false)),
        calibration_(attrs) {
    attrs.ignore({"num_args"});
    const Graph& graph = subgraph_of(attrs, 0);
    inputs_ = ports_of(graph);
    if (graph.heads.size() == 1 && inputs_.size() >= least_inputs) {
      describe(graph);
    } else if (!attrs.node().subgraphs.empty()) {
      attrs.reject("subgraphs",
                   fmt::format("the subgraph has {} inputs and {} outputs, but needs at least {} and exactly 1",
                               inputs_.size(), graph.heads.size(), least_inputs));
    }
    inputs_.resize(std::max(inputs_.size(), least_inputs));
  }

  bool quantized_;
  std::vector<InputPort> inputs_;
  std::vector<size_t> ranged_;     // the inputs that have ranges
  bool quantizes_weight_ = false;  // it comes as floats, and the kernel quantizes each filter by itself
  bool is_unsigned_ = false;
  std::string last_op_;

 private:
  void describe(const Graph& graph) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      const Node& node = graph[id];
      if (node.is_variable()) continue;
      const std::string title = node.rule ? node.rule->title() : "";
      if (title_.empty() && node.rule) detail_ = node.rule->detail();
      title_ += (title_.empty() ? "" : " + ") + (title.empty() ? node.op : title);
    }
    if (quantized_) detail_ += detail_.empty() ? "int8" : ", int8";
    const Node& last = graph[graph.heads.front().node];
    is_unsigned_ = is_never_negative(last);
    last_op_ = last.op;
  }

  static Value on_int8_grid(Emitter& out, Value weight) {
    constexpr double kLeastMagnitude = 1e-30;  // for a filter of zeros
    const Value largest =
        out.emit("ReduceMax", {out.emit("Abs", {weight})}, {{"axes", axes_between(1, out.rank(weight))}});
    const Value steps = out.emit(
        "Div", {float_constant(out, steps_of(DType::int8)), with_scalar(out, "Max", largest, kLeastMagnitude)});
    return out.emit("Div", {out.cast(rescaled(out, weight, steps, DType::int8), DType::float32), steps});
  }

  bool gives_floats_;
  Calibration calibration_;
  std::string title_, detail_;
};

class FusedConvolution final : public Fused {
 public:
  explicit FusedConvolution(AttrReader& attrs) : Fused(attrs, 2) {
    const bool has_sum = attrs.value_or<bool>("with_sum", false);
    const bool sum_is_data = attrs.value_or<bool>("dedup_sum", false);
    // The subgraph says as much.
    attrs.ignore({"with_bn", "with_act", "with_relu", "with_postsum_act", "with_postsum_relu"});
    if (!quantized_) return;
    quantizes_weight_ = true;
    ranged_ = {0};
    if (has_sum && !sum_is_data) ranged_.push_back(inputs_.size() - 1);
  }

  Ports ports() const override {
    Ports ports = Fused::ports();
    if (ports.outputs.size() > 1)
      ports.outputs = {{.suffix = "output"}, {.suffix = "output_min"}, {.suffix = "output_max"}};
    return ports;
  }
};

class FusedFullyConnected final : public Fused {
 public:
  explicit FusedFullyConnected(AttrReader& attrs) : Fused(attrs, 2) {
    const bool by_channel = attrs.optional<bool>("channel_wise_quantize").value_or(false);
    const bool has_sum = attrs.value_or<bool>("with_sum", false);
    attrs.ignore({"with_eltwise", "with_relu"});  // the subgraph says as much
    if (!quantized_) return;
    is_unsigned_ = is_unsigned_ || last_op_ == "LeakyReLU";  // MXNet takes it for a ReLU
    quantizes_weight_ = by_channel;
    const size_t operands = inputs_.size() - (has_sum ? 1 : 0);
    for (size_t i = 0; i < (by_channel ? 1 : operands); ++i) ranged_.push_back(i);
    if (has_sum && attrs.node().inputs.size() > inputs_.size() + 2 * ranged_.size()) ranged_.push_back(operands);
  }
};

// A product of attention, or a batch_dot.
class FusedProduct final : public Fused {
 public:
  FusedProduct(AttrReader& attrs, size_t operands) : Fused(attrs, operands) {
    attrs.ignore({"heads", "transpose_a", "transpose_b", "forward_stype"});  // the subgraph says as much
    for (size_t i = 0; quantized_ && i < operands; ++i) ranged_.push_back(i);
  }
};

}  // namespace

void add_fused_operators(Catalogue& catalogue) {
  for (const char* name : {"_CachedOp", "_CachedOpThreadSafe"}) catalogue.add<CachedGraph>(name, Family::control);
  for (const std::string library : {"_sg_mkldnn_", "_sg_onednn_"}) {
    catalogue.add<FusedConvolution>(library + "conv", Family::layer);
    catalogue.add<FusedFullyConnected>(library + "fully_connected", Family::layer);
    catalogue.add<FusedProduct>(library + "selfatt_qk", Family::arithmetic, 1);
    catalogue.add<FusedProduct>(library + "selfatt_valatt", Family::arithmetic, 2);
  }
  catalogue.add<FusedProduct>("_sg_onednn_batch_dot", Family::arithmetic, 2);
}

}  // namespace mxviz::mxnet_ops::neural
