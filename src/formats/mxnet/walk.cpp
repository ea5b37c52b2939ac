#include "formats/mxnet/walk.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diag/finding.h"
#include "base/diag/limits.h"

namespace mxviz::mxnet {
namespace {

struct Step {
  size_t node, next_input = 0;
};

void check_references(const FileGraph& graph, const std::string& pointer) {
  Findings findings;
  limits::Budget name_bytes(limits::kNameBytes, "bytes of names");
  const auto check = [&](int64_t target, const FileNode* reader, std::string_view list, size_t position) {
    if (target >= 0 && target < std::ssize(graph.nodes)) return;
    if (reader) name_bytes.spend(reader->name.size());
    Finding finding{
        .code = "wiring",
        .message = fmt::format("{} node {}, but the graph has {}",
                               reader ? fmt::format("node '{}' reads", reader->name) : "a head names", target,
                               graph.nodes.empty() ? "none" : fmt::format("nodes 0 to {}", graph.nodes.size() - 1)),
        .help =
            "a node's number is its place in \"nodes\"; after adding or removing nodes, renumber the "
            "references to those that follow"};
    const std::string owner = reader ? fmt::format("{}/nodes/{}", pointer, reader - graph.nodes.data()) : pointer;
    finding.place.pointer = fmt::format("{}/{}/{}", owner, list, position);
    if (reader) finding.nodes.push_back(reader->name);
    findings.push_back(std::move(finding));
  };
  for (const FileNode& node : graph.nodes) {
    for (size_t i = 0; i < node.inputs.size(); ++i) check(node.inputs[i].node, &node, "inputs", i);
    for (size_t i = 0; i < node.control_deps.size(); ++i) check(node.control_deps[i], &node, "control_deps", i);
  }
  for (size_t i = 0; i < graph.heads.size(); ++i) check(graph.heads[i].node, nullptr, "heads", i);
  if (graph.heads.empty()) {
    findings.push_back({.code = "wiring",
                        .message = "the graph has no outputs",
                        .help = "list them in \"heads\", each as [node, output, 0]",
                        .place = {.pointer = pointer + "/heads"}});
  }
  if (!findings.empty()) throw Failure(Failure::Kind::model, std::move(findings));
}

[[noreturn]] void refuse_cycle(const FileGraph& graph, const std::string& pointer, const std::vector<Step>& path,
                               size_t again) {
  constexpr size_t kMostShown = 6;
  const Step& last = path.back();
  Finding finding{.code = "cycle",
                  .help = "correct this input; a loop is written with _foreach or _while_loop",
                  .place = {.pointer = fmt::format("{}/nodes/{}/inputs/{}", pointer, last.node, last.next_input - 1)},
                  .nodes = {graph.nodes[last.node].name}};
  for (auto step = std::ranges::find(path, again, &Step::node); step + 1 != path.end(); ++step) {
    finding.nodes.push_back(graph.nodes[step->node].name);
  }
  finding.message = fmt::format("the graph has a cycle: '{}' reads", finding.nodes.front());
  for (size_t i = 1; i < std::min(finding.nodes.size(), kMostShown); ++i) {
    finding.message += fmt::format(" '{}', which {}", finding.nodes[i], i + 1 == kMostShown ? "depends on" : "reads");
  }
  finding.message += fmt::format(" '{}'", finding.nodes.front());
  throw Failure(Failure::Kind::model, std::move(finding));
}

std::vector<int64_t> starting_nodes(const FileGraph& graph, const std::set<std::string>& extra_nodes) {
  std::vector<int64_t> starts;
  starts.reserve(graph.heads.size());
  for (const FileEntry& head : graph.heads) starts.push_back(head.node);
  for (size_t place = 0; place < graph.nodes.size(); ++place) {
    if (extra_nodes.contains(graph.nodes[place].name)) starts.push_back(static_cast<int64_t>(place));
  }
  return starts;
}

}  // namespace

std::vector<size_t> listing_order(const FileGraph& graph, const std::string& pointer,
                                  const std::set<std::string>& extra_nodes) {
  enum class Mark : uint8_t { unseen, on_path, listed };
  check_references(graph, pointer);
  std::vector marks(graph.nodes.size(), Mark::unseen);
  std::vector<size_t> order;
  std::vector<Step> path;
  const auto enter = [&](int64_t target) {
    const auto node = static_cast<size_t>(target);
    if (marks[node] == Mark::on_path) refuse_cycle(graph, pointer, path, node);
    if (marks[node] == Mark::listed) return;
    marks[node] = Mark::on_path;
    path.push_back({.node = node});
  };
  for (const int64_t start : starting_nodes(graph, extra_nodes)) {
    for (enter(start); !path.empty();) {
      const FileNode& node = graph.nodes[path.back().node];
      const size_t next = path.back().next_input++;
      if (next < node.inputs.size()) {
        enter(node.inputs[next].node);
      } else if (next - node.inputs.size() < node.control_deps.size()) {
        enter(node.control_deps[next - node.inputs.size()]);
      } else {
        marks[path.back().node] = Mark::listed;
        order.push_back(path.back().node);
        path.pop_back();
      }
    }
  }
  return order;
}

}  // namespace mxviz::mxnet
