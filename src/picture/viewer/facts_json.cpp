// What the side panel and the search know.
#include <fmt/format.h>

#include "formats/weights/weights.h"
#include "picture/viewer/data.h"
#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::viewer {
namespace {

Json statistics_json(const Array& array) {
  const weights::Statistics found = weights::statistics_of({.array = array});
  std::vector<Json> rows;
  const auto add = [&](std::string_view name, const std::string& value) { rows.push_back(Json::array({name, value})); };
  if (found.min && found.max) {
    add("min", fmt::format("{:.4g}", *found.min));
    add("max", fmt::format("{:.4g}", *found.max));
    add("mean", fmt::format("{:.4g}", found.sum / static_cast<double>(array.size())));
  }
  if (found.nans > 0) add("NaN", std::to_string(found.nans));
  if (found.infinities > 0) add("infinite", std::to_string(found.infinities));
  return Json::array(rows);
}

Json node_json(const views::Subject& subject, NodeId id, size_t offset) {
  const Node& node = subject.graph()[id];
  std::vector<Json> attributes;
  std::vector<Json> inputs;
  std::vector<Json> outputs;
  for (const Attribute& attribute : node.attributes) {
    attributes.push_back(Json::array({attribute.name, to_text(attribute.value), attribute.is_default ? 1 : 0}));
  }
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    const TensorRef input = node.inputs[port];
    const std::string role = port < node.ports.size() ? node.ports[port].name : std::to_string(port);
    if (input.present()) inputs.push_back(Json::array({role, offset + input.node, input.index}));
  }
  for (uint32_t index = 0; index < node.outputs.size(); ++index) {
    const TensorFacts& facts = subject.facts()[{id, index}];
    const std::string type =
        fmt::format("{} {}", views::abridged(facts.shape.str()), facts.dtype ? name_of(*facts.dtype) : "?");
    outputs.push_back(Json::array({node.outputs[index].name, type, node.outputs[index].hidden ? 1 : 0}));
  }
  const std::string_view kind = subject.is_weight(id) ? "weight" : "input";
  Json::Members members{{"name", node.name},
                        {"op", node.is_variable() ? kind : node.op},
                        {"attributes", Json::array(attributes)},
                        {"inputs", Json::array(inputs)},
                        {"outputs", Json::array(outputs)}};
  if (const std::string title = views::title_of(node); title != node.op) members.emplace_back("title", title);
  if (node.value) members.emplace_back("statistics", statistics_json(*node.value));
  return Json::object(members);
}

// Of the first two subjects, as one list.
Json both_sides_json(const std::vector<NodeId>& nodes, const std::vector<NodeId>& others, const NodeOffsets& offsets) {
  std::vector<size_t> ids(nodes.begin(), nodes.end());
  for (const NodeId id : others) ids.push_back(offsets.at(1) + id);
  return ids;
}

}  // namespace

NodeOffsets node_offsets(const views::Levels& levels) {
  NodeOffsets offsets{0};
  for (const views::Subject& subject : levels.subjects) offsets.push_back(offsets.back() + subject.graph().size());
  return offsets;
}

Json nodes_json(const views::Levels& levels, const NodeOffsets& offsets) {
  std::vector<Json> nodes;
  for (size_t index = 0; index < levels.subjects.size(); ++index) {
    const views::Subject& subject = levels.subjects[index];
    for (NodeId id = 0; id < subject.graph().size(); ++id) nodes.push_back(node_json(subject, id, offsets[index]));
  }
  return Json::array(nodes);
}

Json findings_json(const Content& content, const NodeOffsets& offsets) {
  std::vector<Json> findings;
  for (const diff::Difference& finding : content.findings) {
    std::vector<Json> contrasts;
    contrasts.reserve(finding.contrasts.size());
    for (const diff::Contrast& contrast : finding.contrasts) {
      contrasts.push_back(Json::array({contrast.subject, contrast.value, contrast.other_value}));
    }
    findings.push_back(Json::object({{"severity", name_of(finding.severity)},
                                     {"number", finding.number},
                                     {"message", finding.message},
                                     {"help", finding.help},
                                     {"nodes", both_sides_json(finding.node_ids, finding.other_node_ids, offsets)},
                                     {"contrasts", Json::array(contrasts)}}));
  }
  return Json::array(findings);
}

Json matches_json(const Content& content, const NodeOffsets& offsets) {
  std::vector<Json> matches;
  matches.reserve(content.matches.size());
  for (const diff::Match& match : content.matches)
    matches.push_back(both_sides_json(match.nodes, match.other_nodes, offsets));
  return Json::array(matches);
}

}  // namespace mxviz::viewer
