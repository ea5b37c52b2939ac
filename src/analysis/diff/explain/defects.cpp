#include "analysis/diff/explain/defects.h"

#include <algorithm>
#include <cmath>

#include "analysis/diff/align/weights.h"

namespace mxviz::diff {
namespace {

// A suspect, and one of the MXNet nodes that it involves.
struct Case {
  const Suspect& suspect;
  const Analysis& model;
  const Node& node;
  const Analysis& other;

  std::string text(std::string_view key, std::string_view fallback = "") const {
    const auto* value = find_value<std::string>(node.attributes, key);
    return value && *value != "None" ? *value : std::string(fallback);
  }
  bool flag(std::string_view key, bool fallback = false) const {
    const std::string value = text(key);
    return value.empty() ? fallback : value[0] == 'T' || value[0] == 't' || value == "1";
  }
  bool states(std::string_view key) const {
    return find(node.attributes, key) && !find(node.attributes, key)->is_default;
  }
  int64_t input_rank() const { return node.inputs.empty() ? 0 : std::ssize(model.facts[node.inputs[0]].shape.dims()); }
  const Node* other_node(std::string_view op) const {
    const auto op_of = [&](NodeId id) { return std::string_view(other.graph[id].op); };
    const auto found = std::ranges::find(suspect.other_nodes, op, op_of);
    return found == suspect.other_nodes.end() ? nullptr : &other.graph[*found];
  }

  template <typename T>
  bool is() const {
    return suspect.as<T>() != nullptr;
  }
  bool has_other(std::string_view setting) const {
    return is<OtherSettings>() && suspect.as<OtherSettings>()->find(setting);
  }
  bool gives_other_size() const { return is<OtherSettings>() && suspect.as<OtherSettings>()->results; }
  bool has_other_channels() const { return is<OtherAxes>() && suspect.as<OtherAxes>()->of_channels; }
  bool misfits() const {
    return is<OtherShape>() || !suspect.breaks.empty() ||
           (is<InvalidFile>() && suspect.as<InvalidFile>()->fault.code == "shape");
  }
  bool has_other_structure() const {
    return misfits() || is<OtherSettings>() || is<OtherAxes>() || is<OtherView>() || is<OtherSteps>();
  }
  bool lacks_step() const { return is<OtherSteps>() && suspect.as<OtherSteps>()->steps.theirs.empty(); }
  bool lacks_output() const { return is<LoneOutput>() && !suspect.as<LoneOutput>()->in_other; }
};

bool uses_stored_gamma(const Case& c) {
  const auto* values = c.suspect.as<OtherValues>();
  if (!values || !c.flag("fix_gamma", true) || c.node.inputs.size() < 2) return false;
  const std::optional<Array>& gamma = c.model.graph[c.node.inputs[1].node].value;
  if (!gamma || std::ranges::all_of(gamma->numbers(), [](double value) { return value == 1; })) return false;
  if (const Node* kept = c.other_node("BatchNormalization"); kept && kept->inputs.size() > 1) {
    const std::optional<Array>& scale = c.other.facts[kept->inputs[1]].value;
    return scale && values->sources.theirs == kept->inputs[1] &&
           same_numbers(Weights(*gamma, gamma->shape()), Weights(*scale, scale->shape()));
  }
  // Folded into a layer, it is a factor on each output channel.
  constexpr double kFit = 1e-4;
  const std::vector<double>& factors = values->diagnosis.factors;
  for (size_t i = 0; i < gamma->size() && (factors.size() == 1 || factors.size() == gamma->size()); ++i) {
    if (!std::isnan(at(factors, i)) && !close(at(factors, i), gamma->number(i), kFit)) return false;
  }
  return factors.size() == 1 || factors.size() == gamma->size();
}

bool has_flat_slopes(const Case& c) {
  const Node* prelu = c.other_node("PRelu");
  if (!prelu || prelu->inputs.size() < 2 || !(c.misfits() || c.has_other_channels())) return false;
  return c.other.facts[prelu->inputs[1]].shape.dims().size() == 1 && c.input_rank() > 2;
}

bool has_bracketed_tuple(const Case& c) {
  const auto is_lost = [&](std::string_view onnx, std::string_view mxnet) {
    return c.has_other(onnx) && c.text(mxnet).starts_with('[');
  };
  return is_lost("strides", "stride") || is_lost("pads", "pad") || is_lost("dilations", "dilate");
}

// Axis 1 of 2×3×4 against axes 1 and 2 together.
bool merges_later_axes(const Case& c) {
  const auto* cause = c.suspect.as<OtherAxes>();
  if (!cause || cause->of_channels || cause->axes.ours.size() != 1 || cause->axes.theirs.size() < 2) return false;
  const Shape after = cause->shape.from(cause->axes.theirs.back() + 1);
  return cause->axes.ours[0] == cause->axes.theirs[0] && after.elements() == 1;
}

bool lacks_epsilon(const Case& c) {
  const auto* edge = c.suspect.as<EdgeCase>();
  return (c.has_other("epsilon") || (edge && edge->kind == EdgeCase::Kind::tiny_epsilon)) &&
         c.other_node("LpNormalization");
}

bool cuts_two_layers_wrongly(const Case& c) {
  if (c.input_rank() == 0 || c.text("num_layers") != "2") return false;
  const bool is_as_wide_as_state = c.model.facts[c.node.inputs[0]].shape[-1].str() == c.text("state_size");
  return !is_as_wide_as_state && (c.is<OtherConstants>() || c.misfits());
}

struct Defect {
  std::string_view name;
  std::string_view ops;  // of MXNet, each between blanks; empty for any
  bool (*fits)(const Case&);
  std::string_view remedy;
};

// clang-format off
constexpr Defect kDefects[] = {
    {"fix-gamma", " BatchNorm BatchNorm_v1 _contrib_SyncBatchNorm ", uses_stored_gamma,
     "with fix_gamma, which is on by default, MXNet takes gamma as 1, but its exporter writes the stored gamma; set "
     "that array to ones before exporting"},
    {"batchnorm-axis", " BatchNorm ", 
     [](const Case& c) { return c.text("axis", "1") != "1" && (c.has_other_structure() || c.is<OtherValues>()); },
     "up to 1.8, MXNet's exporter ignores BatchNorm's axis; transpose the channels to axis 1 and back"},
    {"lrn-bias", " LRN ", [](const Case& c) { return c.has_other("bias") && !c.states("knorm"); },
     "knorm is 2 by default, but MXNet's exporter takes it for 1; write knorm=2 on the node, or set bias to 2 in the file"},
    {"prelu-slopes", " LeakyReLU ", has_flat_slopes,
     "MXNet lines the slopes up with axis 1 and ONNX with the last, and MXNet's exporter does not reshape them; store "
     "them as C×1×1"},
    {"flatten-default", " FullyConnected ",
     [](const Case& c) { return c.misfits() && c.flag("flatten", true) && c.input_rank() > 2 && c.other_node("Gemm"); },
     "flatten is on by default, but MXNet 1.9's exporter takes it for off, and 1.3's never flattens; write flatten=True "
     "on the node, or put a Flatten before it"},
    {"flatten-ignored", " FullyConnected ", [](const Case& c) { return c.misfits() && !c.flag("flatten", true) && c.other_node("Gemm"); },
     "up to 1.8, MXNet's exporter ignores flatten=False; reshape the input to a matrix and back"},
    {"count-include-pad", " Pooling ", [](const Case& c) { return c.has_other("count_include_pad") && c.flag("count_include_pad", true); },
     "MXNet counts the padding by default, but its exporter writes that only from 1.9, and not for the value 1; set "
     "count_include_pad to 1 in the file"},
    {"pooling-convention", " Pooling ", [](const Case& c) { return c.gives_other_size() && c.text("pooling_convention") == "full"; },
     "up to 1.7, MXNet's exporter drops pooling_convention=full; set ceil_mode to 1 in the file, at opset 10 or later"},
    {"bracketed-tuple", " Convolution Deconvolution Pooling ",
     has_bracketed_tuple,
     "up to 1.8, MXNet's exporter takes a tuple in square brackets for the default; write it in round brackets"},
    {"target-shape", " Deconvolution ", [](const Case& c) { return c.gives_other_size() && c.text("target_shape").size() > 2; },
     "MXNet's exporter ignores target_shape; give pad and adj instead"},
    {"softmax-output-axis", " SoftmaxOutput ",
     [](const Case& c) { return c.has_other_structure() && (c.flag("multi_output") || c.flag("preserve_shape")) && c.other_node("Softmax"); },
     "MXNet's exporter ignores multi_output and preserve_shape; use softmax with the axis that is meant"},
    {"softmax-merged-axes", " softmax log_softmax SoftmaxActivation ",
     merges_later_axes,
     "before opset 13, ONNX's Softmax merges all axes from its own on; export at opset 13 or later"},
    {"softmax-temperature", " softmax log_softmax ", [](const Case& c) { return c.lacks_step() && !c.text("temperature").empty(); },
     "up to 1.8, MXNet's exporter drops temperature; divide by it before the softmax"},
    {"reduction-exclude", " sum mean max min prod ", [](const Case& c) { return c.has_other_structure() && c.flag("exclude"); },
     "MXNet's exporter ignores exclude; list the axes to reduce instead"},
    {"reversed-scalar", " _rminus_scalar _rdiv_scalar ", [](const Case& c) { return c.is<OtherWiring>() || c.is<OtherSteps>(); },
     "MXNet's exporter puts the scalar first only in 1.9, and only if the node's name has _rminusscalar or _rdivscalar "
     "in it; swap the two inputs in the file"},
    {"dot-rank", " dot ", [](const Case& c) { return c.has_other_structure() && c.input_rank() > 2 && c.other_node("MatMul"); },
     "MXNet's exporter writes dot as MatMul, which differs above rank 2; reshape both operands to matrices"},
    {"align-corners", " _contrib_BilinearResize2D ", [](const Case& c) { return c.is<OtherSettings>() && !c.flag("align_corners", true); },
     "MXNet's exporter always aligns the corners; set coordinate_transformation_mode to half_pixel in the file"},
    {"broadcast-zeros", " broadcast_to ", [](const Case& c) { return c.has_other_structure() && c.text("shape").find('0') != std::string::npos && c.other_node("Expand"); },
     "MXNet's exporter passes the zeros of shape on to Expand; write the sizes out"},
    {"l2-epsilon", " L2Normalization ", lacks_epsilon,
     "MXNet's exporter drops eps, as ONNX's LpNormalization has none"},
    {"rnn-input-width", " RNN ", cuts_two_layers_wrongly,
     "MXNet 1.9's exporter cuts the weights of two layers as if the input were as wide as the state; use one RNN for each layer"},
    {"tenth-output", " SliceChannel ", [](const Case& c) { return c.lacks_output() && c.node.outputs.size() > 10 && c.other.graph.heads.size() >= 10; },
     "MXNet 1.9's exporter leaves out heads named _output10 and above; put an identity after each"},
    {"last-output-only", "", [](const Case& c) { return c.lacks_output() && c.other.graph.heads.size() == 1; },
     "MXNet 1.3's exporter makes only the last node an output; add the others to the file's outputs"},
};
// clang-format on

}  // namespace

std::optional<KnownDefect> known_defect(const Suspect& suspect, const Side& model, const Side& other) {
  // MXNet's exporter does not sign its files, and the usual optimisers leave that as it is. Every other tool signs.
  if (!model.is_mxnet() || other.is_mxnet() || !other.given().producer.name.empty()) return std::nullopt;
  // A neighbour of the culprit is no candidate, unless it was folded into the culprit's weights.
  const size_t candidates = std::min<size_t>(suspect.nodes.size(), suspect.as<OtherValues>() ? 4 : 1);
  for (const NodeId id : std::span(suspect.nodes).first(candidates)) {
    const Case candidate{suspect, model.given(), model.given().graph[id], other.given()};
    for (const Defect& defect : kDefects) {
      const bool is_for_op =
          defect.ops.empty() || defect.ops.find(" " + candidate.node.op + " ") != std::string_view::npos;
      if (is_for_op && defect.fits(candidate)) return KnownDefect{defect.name, defect.remedy, id};
    }
  }
  return std::nullopt;
}

}  // namespace mxviz::diff
