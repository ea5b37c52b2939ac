#include "analysis/onnx_import/repair.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/diag/mention.h"
#include "base/graph/emitter.h"
#include "formats/onnx_io/schema.h"
#include "formats/onnx_io/versions.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::onnx_import {
namespace {

std::optional<std::string> misfit_in(const onnx_io::FileNode& node, int64_t opset) {
  const onnx_io::Schema* schema = onnx_io::find_schema(node.op, opset);
  if (!schema) return "does not exist";
  if (auto misfit = schema->misfit(node)) return misfit;
  const bool has_sizes = node.inputs.size() > 1 && !node.inputs[1].empty();
  if (node.op == "Split" && schema->attributes.contains("num_outputs") && !has_sizes &&
      !find(node.attributes, "num_outputs")) {
    return "needs the input 'split' or the attribute 'num_outputs'";
  }
  return std::nullopt;
}

std::optional<int64_t> nearest_fitting_opset(const onnx_io::FileNode& node, int64_t stamp) {
  for (int64_t distance = 1; distance < onnx_io::kNewestKnownOpset; ++distance) {
    for (const int64_t opset : {stamp - distance, stamp + distance}) {
      if (opset >= 1 && opset <= onnx_io::kNewestKnownOpset && !misfit_in(node, opset)) return opset;
    }
  }
  return std::nullopt;
}

// ONNX Runtime had these two before ONNX did, and its optimiser writes the first into files of any opset.
int64_t opset_in_runtime(const onnx_io::FileNode& node) {
  if (node.op == "LayerNormalization") return std::max<int64_t>(node.opset, 17);
  return node.op == "ThresholdedRelu" ? std::max<int64_t>(node.opset, 10) : node.opset;
}

bool holds_positions(const onnx_io::Schema::Formal& formal) {
  return formal.dtypes.contains(DType::int64) && formal.dtypes.size() <= 2 && !formal.dtypes.contains(DType::boolean);
}

void convert_input(PartialGraph& partial, Node& node, size_t index, DType to) {
  TensorRef& input = node.inputs[index];
  const Node& producer = partial.graph()[input.node];
  if (!producer.value) {
    input = partial.helper(node, "Cast", {input}, {{"to", onnx_code_of(to)}});
    return;
  }
  Node copy = Node::variable(producer.name);
  copy.outputs.front().hidden = true;
  copy.value = onnx_ops::converted(*producer.value, to);
  input = partial.add(std::move(copy));
}

// Of the inputs that must share a dtype, the one whose dtype was meant: computed data before constants.
std::optional<size_t> leading_input(PartialGraph& partial, const Node& node, const std::vector<size_t>& group) {
  std::optional<size_t> leader;
  for (const size_t index : group) {
    if (!partial.facts(node.inputs[index]).value) return index;
    leader = leader.value_or(index);
  }
  return leader;
}

void report_clash(PartialGraph& partial, const Node& node, size_t odd, size_t leader) {
  const Graph& graph = partial.graph();
  const bool is_constant = graph[node.inputs[odd].node].value.has_value();
  const DType has = *partial.facts(node.inputs[odd]).dtype;
  const DType needs = *partial.facts(node.inputs[leader]).dtype;
  std::string help = fmt::format("put a Cast to {} before this node", name_of(needs));
  if (is_constant) {
    help = fmt::format("store the constant as {}", name_of(needs));
    if (has == DType::float64) help += "; MXNet 1.3's exporter writes every scalar as float64";
    if (has == DType::int64 && node.op == "Gemm") help += "; MXNet's exporter from 1.5 to 1.8 writes this for no_bias";
  }
  partial.report("dtype",
                 fmt::format("{}'{}' is {} beside '{}', which is {}, and ONNX converts nothing by itself",
                             is_constant ? "the constant " : "", graph.name_of(node.inputs[odd]), name_of(has),
                             graph.name_of(node.inputs[leader]), name_of(needs)),
                 std::move(help));
}

// MXNet's exporter gave these their 2-D defaults, whatever the kernel.
void repair_window(PartialGraph& partial, Node& node) {
  const size_t rank = onnx_ops::ints_of(node, "kernel_shape").size();
  std::vector<std::string> misfits;
  for (const std::string name : {"strides", "dilations", "pads", "output_padding"}) {
    const Ints values = onnx_ops::ints_of(node, name);
    const size_t needed = name == "pads" ? 2 * rank : rank;
    if (rank == 0 || values.empty() || values.size() == needed || values != Ints(values.size(), values.front()))
      continue;
    misfits.push_back(fmt::format("{}=({})", name, fmt::join(values, ", ")));
    set(node.attributes, {name, Ints(needed, values.front())});
  }
  if (misfits.empty()) return;
  partial.report("attribute", fmt::format("its kernel is {}-D, which does not fit {}", rank, fmt::join(misfits, ", ")),
                 "up to MXNet 1.8, the exporter's defaults are always those of a 2-D kernel");
}

void repair_spatial(PartialGraph& partial, Node& node) {
  const auto* spatial = find_value<int64_t>(node.attributes, "spatial");
  if (!spatial || *spatial != 0 || node.inputs.size() < 2) return;
  const Shape& data = partial.facts(node.inputs[0]).shape;
  const Shape& scale = partial.facts(node.inputs[1]).shape;
  if (!scale.has_rank() || scale.rank() != 1) return;
  if (data.has_rank() && data.rank() > 2) {
    partial.report(
        "attribute",
        fmt::format("spatial=0 asks for statistics of the shape {}, one for each position, but there are {}, one "
                    "for each channel",
                    data.from(1).str(), scale.str()),
        "remove the attribute; MXNet's exporter writes it up to 1.7, and ONNX Runtime refuses it");
  }
  unset(node.attributes, "spatial");
}

}  // namespace

int64_t fit_opset(PartialGraph& partial, onnx_io::FileNode& node) {
  const int64_t stamp = opset_in_runtime(node);
  if (node.op == "Constant") {  // runtimes take any form of it in any opset
    if (node.attributes.empty() && node.unread_attributes.empty()) partial.report("attribute", "it has no value");
    return stamp;
  }
  if (node.op == "MeanVarianceNormalization" && stamp < 9) return stamp;  // ONNX Runtime has its own
  const std::optional<std::string> misfit = misfit_in(node, stamp);
  if (!misfit || (stamp > onnx_io::kDialectOpset && !onnx_ops::is_known(node.op) &&
                  onnx_io::find_schema(node.op, onnx_io::kDialectOpset)))
    return stamp;
  if (const std::optional<int64_t> opset = nearest_fitting_opset(node, stamp)) {
    partial.report(
        "opset",
        fmt::format("the file is stamped opset {}, where {} {}; the node is written for opset {}", stamp, node.op,
                    *misfit, *opset),
        "export again for one opset; MXNet's exporter stamps the newest that the installed onnx package knows, "
        "whatever it wrote");
    return *opset;
  }
  if (const onnx_io::Schema* schema = onnx_io::find_schema(node.op, stamp)) {
    partial.report("attribute", fmt::format("in opset {}, {} {}", stamp, node.op, *misfit));
    std::erase_if(node.attributes,
                  [&](const Attribute& attribute) { return !schema->attributes.contains(attribute.name); });
  } else if (stamp < onnx_io::first_later_opset(node.op).value_or(0)) {
    partial.report("opset", fmt::format("the file is stamped opset {}, which has no {} yet", stamp, node.op),
                   "export again for one opset");
    return onnx_io::kNewestKnownOpset;
  } else if (node.op == "Crop" && stamp >= onnx_io::kNoExperimentsOpset) {
    partial.report("opset", fmt::format("the file is stamped opset {}, which has no Crop any more", stamp),
                   fmt::format("replace it with a Slice, or use '{}'", mention(option::export_onnx)));
  }
  return stamp;
}

void repair_dtypes(PartialGraph& partial, Node& node, int64_t opset) {
  const onnx_io::Schema* schema = onnx_io::find_schema(node.op, opset);
  if (!schema || node.inputs.size() > schema->most_inputs) return;
  std::map<std::string_view, std::vector<size_t>> groups;
  for (size_t index = 0; index < node.inputs.size(); ++index) {
    const onnx_io::Schema::Formal& formal = schema->input(index);
    const MaybeDType dtype = partial.facts(node.inputs[index]).dtype;
    if (!dtype) continue;
    if (holds_positions(formal) && !formal.dtypes.contains(*dtype)) {
      partial.report(
          "dtype",
          fmt::format("'{}' is {}, but as the input '{}' it must be {}", partial.graph().name_of(node.inputs[index]),
                      name_of(*dtype), formal.name, onnx_io::listed_dtypes(formal.dtypes)),
          "ONNX keeps shapes and indices in integers: store it as int64, or put a Cast before this node");
      convert_input(partial, node, index, DType::int64);
    }
    if (!formal.shared_type.empty()) groups[formal.shared_type].push_back(index);
  }

  for (const auto& [type, group] : groups) {
    const size_t leader = *leading_input(partial, node, group);
    const DType meant = *partial.facts(node.inputs[leader]).dtype;
    for (const size_t index : group) {
      if (partial.facts(node.inputs[index]).dtype == meant) continue;
      report_clash(partial, node, index, leader);
      convert_input(partial, node, index, meant);
    }
    const onnx_io::Schema::Formal& formal = schema->input(leader);
    if (!formal.dtypes.contains(meant) && !onnx_io::may_have_gained(node.op, opset, meant)) {
      partial.report(
          "dtype", fmt::format("'{}' is {}, but in opset {}, {} takes {}", partial.graph().name_of(node.inputs[leader]),
                               name_of(meant), opset, node.op, onnx_io::listed_dtypes(formal.dtypes)));
    }
  }
}

void repair_attributes(PartialGraph& partial, Node& node) {
  repair_window(partial, node);
  if (node.op == "BatchNormalization") repair_spatial(partial, node);
}

}  // namespace mxviz::onnx_import
