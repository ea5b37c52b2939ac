#include "formats/mxnet/upgrade.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace mxviz::mxnet {
namespace {

// These were once written without underscores, and for one of an operator's weights as `weight_lr_mult`.
bool is_old_annotation(std::string_view key) {
  static constexpr std::array<std::string_view, 6> kKeys{"ctx_group",       "lr_mult",      "wd_mult",
                                                         "force_mirroring", "mirror_stage", "profiler_scope"};
  return std::ranges::any_of(kKeys, [key](std::string_view old) {
    return key.ends_with(old) && (key.size() == old.size() || key[key.size() - old.size() - 1] == '_');
  });
}

Attributes merged_attributes(const FileNode& stored) {
  Attributes attributes;
  attributes.reserve(stored.attributes.size());
  for (const bool from_param : {true, false}) {  // `attr` wins a clash
    for (const FileAttribute& attribute : stored.attributes) {
      if ((attribute.section == "param") != from_param) continue;
      // Beside `param`, `attr` holds only what the user noted down.
      const bool is_annotation = is_old_annotation(attribute.key) ||
                                 (stored.has_param_section && !from_param && !attribute.key.starts_with("__") &&
                                  find(attributes, attribute.key) == nullptr);
      set(attributes, {is_annotation ? fmt::format("__{}__", attribute.key) : attribute.key, attribute.value});
    }
  }
  return attributes;
}

}  // namespace

Node upgraded_node(const FileNode& stored, int64_t version, const SymbolOptions& options) {
  constexpr int64_t kFirstVersionWithLastAxis = 905;
  constexpr std::string_view kSampler = "_sample_";
  Node node = stored.op == "null" ? Node::variable(stored.name) : Node{.name = stored.name, .op = stored.op};
  node.attributes = merged_attributes(stored);

  const auto* axis = find_value<std::string>(node.attributes, "axis");
  if (version < kFirstVersionWithLastAxis && (node.op == "argmax" || node.op == "argmin") && axis && *axis == "-1") {
    unset(node.attributes, "axis");  // it meant all axes
  }
  // The samplers without inputs had these names until samplers with inputs took them.
  if (node.op.starts_with(kSampler) && stored.inputs.empty() && node.op != "_sample_unique_zipfian") {
    node.op.replace(0, kSampler.size(), "_random_");
  }
  if (options.pooling_rounds_up && node.op == "Pooling" && !find(node.attributes, "pooling_convention")) {
    node.attributes.emplace_back("pooling_convention", "full", true);
  }
  return node;
}

}  // namespace mxviz::mxnet
