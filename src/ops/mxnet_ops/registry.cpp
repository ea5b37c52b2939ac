#include "ops/mxnet_ops/registry.h"

#include <algorithm>
#include <unordered_map>

#include "base/diag/limits.h"

namespace mxviz::mxnet_ops {
namespace {

constexpr int64_t kReferenceVersion = 10901;

struct Registry {
  Registry() {
    Catalogue catalogue;
    add_array_operators(catalogue);
    add_math_operators(catalogue);
    add_neural_operators(catalogue);
    add_vision_operators(catalogue);
    definitions = std::move(catalogue.definitions);
    std::ranges::sort(definitions, {}, &Definition::name);
    for (const Definition& definition : definitions) {
      by_name.emplace(definition.name, &definition);
      for (const std::string& alias : definition.aliases) by_name.emplace(alias, &definition);
    }
  }

  std::vector<Definition> definitions;
  std::unordered_map<std::string_view, const Definition*> by_name;
};

const Registry& registry() {
  static const Registry kRegistry;
  return kRegistry;
}

}  // namespace

std::span<const Definition> all_definitions() { return registry().definitions; }

const Definition* find_definition(std::string_view name) {
  const auto found = registry().by_name.find(name);
  return found == registry().by_name.end() ? nullptr : found->second;
}

void set_outputs(Node& node, const std::vector<OutputPort>& ports) {
  limits::enforce(ports.size(), limits::kPortsPerNode, "outputs of one node");
  limits::enforce(ports.size() * node.name.size(), limits::kNameBytes, "bytes of names");
  node.outputs.clear();
  for (const OutputPort& port : ports) {
    node.outputs.push_back(
        {.name = node.name.empty() ? port.suffix : node.name + "_" + port.suffix, .hidden = port.hidden});
  }
}

Findings resolve(Node& node, Dialect dialect, int64_t version) {
  const Definition* definition = find_definition(node.op);
  if (!definition) return {};
  node.op = definition->name;
  node.family = definition->family;
  AttrReader attrs(node, dialect, version);
  std::unique_ptr<MxnetOperator> rule;
  Ports ports;
  try {
    rule = definition->parse(attrs);
    ports = rule->ports();
  } catch (Fault& fault) {
    attrs.ignore_rest();
    attrs.reject("", std::move(fault.finding.message), "correct the node's attributes");
  }
  node.ports = std::move(ports.inputs);
  set_outputs(node, ports.outputs);
  Findings findings = attrs.finish();
  if (!has_errors(findings)) node.rule = std::move(rule);
  for (const AttrSpec& spec : attrs.specs()) {
    if (spec.fallback && !attrs.has(spec.name)) node.attributes.emplace_back(spec.name, *spec.fallback, true);
  }
  return findings;
}

Description describe(const Definition& definition) {
  const Node node{.op = definition.name};
  AttrReader attrs(node, Dialect::mxnet, kReferenceVersion);
  Ports ports = definition.parse(attrs)->ports();
  return {.attributes = attrs.specs(), .ports = std::move(ports)};
}

}  // namespace mxviz::mxnet_ops
