#include "diff/explain/defects.h"

#include <fmt/format.h>

#include <algorithm>

#include "diff/align/weights.h"

namespace mxviz::diff {
namespace {

// A finding, and one of the MXNet nodes that it blames.
struct Suspect {
  const Difference& finding;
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
  int64_t input_rank() const {
    const Shape& shape = node.inputs.empty() ? Shape() : model.facts[node.inputs[0]].shape;
    return shape.has_rank() ? shape.rank() : 0;
  }
  bool is(std::string_view code) const { return finding.code == code; }
  bool is_about(std::string_view subject) const {
    return std::ranges::any_of(finding.contrasts,
                               [&](const Contrast& contrast) { return contrast.subject.starts_with(subject); });
  }
  const Node* other_node(std::string_view op) const {
    const auto found =
        std::ranges::find(finding.other_node_ids, op, [&](NodeId id) { return std::string_view(other.graph[id].op); });
    return found == finding.other_node_ids.end() ? nullptr : &other.graph[*found];
  }
  bool is_structural() const {
    return is("attribute") || is("shape") || is("operator") || is("missing") || is("extra");
  }
};

bool uses_stored_gamma(const Suspect& s) {
  if (!s.is("weights") || !s.flag("fix_gamma", true) || s.node.inputs.size() < 2) return false;
  const std::optional<Array>& gamma = s.model.graph[s.node.inputs[1].node].value;
  if (!gamma || std::ranges::all_of(gamma->numbers(), [](double value) { return value == 1; })) return false;
  if (const Node* kept = s.other_node("BatchNormalization"); kept && kept->inputs.size() > 1) {
    const std::optional<Array>& scale = s.other.facts[kept->inputs[1]].value;
    return scale && std::ranges::count(s.finding.other_node_ids, kept->inputs[1].node) > 0 &&
           same_numbers(Weights(*gamma, gamma->shape()), Weights(*scale, scale->shape()));
  }
  // Folded into a layer, it is a factor on each output channel.
  const auto [least, most] = std::ranges::minmax(gamma->numbers());
  return s.finding.message.find(fmt::format("from {:.4g} to {:.4g}", least, most)) != std::string::npos;
}

bool has_flat_slopes(const Suspect& s) {
  const Node* prelu = s.other_node("PRelu");
  if (!prelu || prelu->inputs.size() < 2 || !(s.is("shape") || s.is_about("its channels"))) return false;
  const Shape& slopes = s.other.facts[prelu->inputs[1]].shape;
  return slopes.has_rank() && slopes.rank() == 1 && s.input_rank() > 2;
}

struct Defect {
  std::string_view name;
  std::string_view ops;  // of MXNet, each between blanks; empty for any
  bool (*fits)(const Suspect&);
  std::string_view remedy;
};

// clang-format off
constexpr Defect kDefects[] = {
    {"fix-gamma", " BatchNorm BatchNorm_v1 _contrib_SyncBatchNorm ", uses_stored_gamma,
     "with fix_gamma, which is on by default, MXNet takes gamma as 1, but its exporter writes the stored gamma; set "
     "that array to ones before exporting"},
    {"batchnorm-axis", " BatchNorm ", [](const Suspect& s) { return s.text("axis", "1") != "1" && (s.is_structural() || s.is("weights")); },
     "up to 1.8, MXNet's exporter ignores BatchNorm's axis; transpose the channels to axis 1 and back"},
    {"lrn-bias", " LRN ", [](const Suspect& s) { return s.is_about("bias") && !s.states("knorm"); },
     "knorm is 2 by default, but MXNet's exporter takes it for 1; write knorm=2 on the node, or set bias to 2 in the file"},
    {"prelu-slopes", " LeakyReLU ", has_flat_slopes,
     "MXNet lines the slopes up with axis 1 and ONNX with the last, and MXNet's exporter does not reshape them; store "
     "them as C×1×1"},
    {"flatten-default", " FullyConnected ",
     [](const Suspect& s) { return s.is("shape") && s.flag("flatten", true) && s.input_rank() > 2 && s.other_node("Gemm"); },
     "flatten is on by default, but MXNet 1.9's exporter takes it for off, and 1.3's never flattens; write flatten=True "
     "on the node, or put a Flatten before it"},
    {"flatten-ignored", " FullyConnected ", [](const Suspect& s) { return s.is("shape") && !s.flag("flatten", true) && s.other_node("Gemm"); },
     "up to 1.8, MXNet's exporter ignores flatten=False; reshape the input to a matrix and back"},
    {"count-include-pad", " Pooling ", [](const Suspect& s) { return s.is_about("count_include_pad") && s.flag("count_include_pad", true); },
     "MXNet counts the padding by default, but its exporter writes that only from 1.9, and not for the value 1; set "
     "count_include_pad to 1 in the file"},
    {"pooling-convention", " Pooling ", [](const Suspect& s) { return s.is("shape") && s.text("pooling_convention") == "full"; },
     "up to 1.7, MXNet's exporter drops pooling_convention=full; set ceil_mode to 1 in the file, at opset 10 or later"},
    {"bracketed-tuple", " Convolution Deconvolution Pooling ",
     [](const Suspect& s) {
       return (s.is_about("strides") && s.text("stride").starts_with('[')) || (s.is_about("pads") && s.text("pad").starts_with('[')) ||
              (s.is_about("dilations") && s.text("dilate").starts_with('['));
     },
     "up to 1.8, MXNet's exporter takes a tuple in square brackets for the default; write it in round brackets"},
    {"target-shape", " Deconvolution ", [](const Suspect& s) { return s.is_about("output") && s.text("target_shape").size() > 2; },
     "MXNet's exporter ignores target_shape; give pad and adj instead"},
    {"softmax-output-axis", " SoftmaxOutput ",
     [](const Suspect& s) { return s.is_structural() && (s.flag("multi_output") || s.flag("preserve_shape")) && s.other_node("Softmax"); },
     "MXNet's exporter ignores multi_output and preserve_shape; use softmax with the axis that is meant"},
    {"softmax-merged-axes", " softmax log_softmax SoftmaxActivation ",
     [](const Suspect& s) { return s.is_about("runs of") && s.input_rank() > 2 && s.other_node("Flatten"); },
     "before opset 13, ONNX's Softmax merges all axes from its own on; export at opset 13 or later"},
    {"softmax-temperature", " softmax log_softmax ", [](const Suspect& s) { return s.is("missing") && !s.text("temperature").empty(); },
     "up to 1.8, MXNet's exporter drops temperature; divide by it before the softmax"},
    {"reduction-exclude", " sum mean max min prod ", [](const Suspect& s) { return s.is_structural() && s.flag("exclude"); },
     "MXNet's exporter ignores exclude; list the axes to reduce instead"},
    {"reversed-scalar", " _rminus_scalar _rdiv_scalar ", [](const Suspect& s) { return s.is("wiring") || s.is("operator"); },
     "MXNet's exporter puts the scalar first only in 1.9, and only if the node's name has _rminusscalar or _rdivscalar "
     "in it; swap the two inputs in the file"},
    {"dot-rank", " dot ", [](const Suspect& s) { return s.is_structural() && s.input_rank() > 2 && s.other_node("MatMul"); },
     "MXNet's exporter writes dot as MatMul, which differs above rank 2; reshape both operands to matrices"},
    {"align-corners", " _contrib_BilinearResize2D ", [](const Suspect& s) { return s.is("attribute") && !s.flag("align_corners", true); },
     "MXNet's exporter always aligns the corners; set coordinate_transformation_mode to half_pixel in the file"},
    {"broadcast-zeros", " broadcast_to ", [](const Suspect& s) { return s.is_structural() && s.text("shape").find('0') != std::string::npos && s.other_node("Expand"); },
     "MXNet's exporter passes the zeros of shape on to Expand; write the sizes out"},
    {"l2-epsilon", " L2Normalization ", [](const Suspect& s) { return s.is_about("epsilon") && s.other_node("LpNormalization"); },
     "MXNet's exporter drops eps, as ONNX's LpNormalization has none"},
    {"rnn-input-width", " RNN ", [](const Suspect& s) { return (s.is("weights") || s.is("shape")) && s.text("num_layers") == "2" && s.is_about("weights of the shape"); },
     "MXNet 1.9's exporter cuts the weights of two layers as if the input were as wide as the state; use one RNN for each layer"},
    {"tenth-output", " SliceChannel ", [](const Suspect& s) { return s.is("missing-output") && s.node.outputs.size() > 10 && s.other.graph.heads.size() >= 10; },
     "MXNet 1.9's exporter leaves out heads named _output10 and above; put an identity after each"},
    {"last-output-only", "", [](const Suspect& s) { return s.is("missing-output") && s.other.graph.heads.size() == 1; },
     "MXNet 1.3's exporter makes only the last node an output; add the others to the file's outputs"},
};
// clang-format on

}  // namespace

void recognise_defect(Difference& finding, const Side& model, const Side& other) {
  constexpr size_t kMostSuspects = 4;
  if (!model.is_mxnet() || other.is_mxnet()) return;
  for (size_t place = 0; place < std::min(finding.node_ids.size(), kMostSuspects); ++place) {
    const Suspect suspect{finding, model.given(), model.given().graph[finding.node_ids[place]], other.given()};
    // A node that is only named as a neighbour is no suspect, unless it was folded into the culprit.
    if (place > 0 && !suspect.is("weights")) return;
    const auto* defect = std::ranges::find_if(kDefects, [&](const Defect& known) {
      return (known.ops.empty() || known.ops.find(" " + suspect.node.op + " ") != std::string_view::npos) &&
             known.fits(suspect);
    });
    if (defect == std::end(kDefects)) continue;
    finding.defect = defect->name;
    finding.help = fmt::format("{}{}", defect->remedy,
                               finding.severity == Severity::error ? ". 'mxviz export' gets it right" : "");
    std::swap(finding.node_ids[0], finding.node_ids[place]);
    std::swap(finding.nodes[0], finding.nodes[place]);
    finding.place = {.pointer = suspect.node.pointer};
    return;
  }
}

}  // namespace mxviz::diff
