#include "picture/views/block_contents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analysis/structure/data_flow.h"
#include "analysis/structure/operations.h"
#include "picture/views/activations.h"
#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

constexpr size_t kContentsLineBytes = 32;
constexpr size_t kChainTitleBytes = 36;
constexpr size_t kMainTitlesBytes = 26;

// Families with a lower rank say more about a block.
int rank_of(Family family) {
  switch (family) {
    case Family::layer:
      return 0;
    case Family::detection:
    case Family::control:
    case Family::loss:
    case Family::unknown:
      return 1;
    case Family::pooling:
      return 2;
    case Family::normalisation:
    case Family::activation:
      return 3;
    case Family::reshaping:
    case Family::source:
      return 5;
    default:
      return 4;
  }
}

// A word that the text would have `count` times.
struct TitleCount {
  std::string title;
  Family family;
  size_t count = 0;
  size_t operators = 0;
  NodeId node = kNoNode;  // if the title is that of one operator

  std::string text() const { return count == 1 ? title : fmt::format("{} {}", count, title); }
};

// Whether the first two repeat each pixel equally often along the height and the width, as Gluon's detectors do.
bool starts_with_upsampling(const Graph& graph, std::span<const NodeId> nodes) {
  using structure::number_in;
  if (nodes.size() < 2) return false;
  const Node& first = graph[nodes[0]];
  const Node& second = graph[nodes[1]];
  if (first.op != "repeat" || second.op != "repeat" || !first.rule || !second.rule) return false;
  if (second.inputs.front().node != nodes[0] || number_in(first, "repeats") != number_in(second, "repeats"))
    return false;

  const std::set axes{number_in(first, "axis").value_or(0), number_in(second, "axis").value_or(0)};
  return axes == std::set{-2.0, -1.0} || axes == std::set{2.0, 3.0};
}

// Whether only the shape of its result is read, as that of route * 0 in slice_like(x, route * 0).
bool gives_only_shape(const Graph& graph, NodeId id) {
  const std::vector<Use> uses = graph.uses(id);
  const auto takes_only_shape = [&](const Use& use) { return structure::takes_only_shape(graph[use.node], use.input); };
  return !uses.empty() && std::ranges::all_of(uses, takes_only_shape);
}

bool is_minor(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (structure::does(node, structure::Operation::concatenation)) return false;
  return node.family == Family::reshaping || structure::only_reshapes(node) || gives_only_shape(graph, id);
}

void leave_out_minor(const Graph& graph, std::vector<TitleCount>& titles) {
  std::erase_if(titles, [&](const TitleCount& entry) { return entry.node != kNoNode && is_minor(graph, entry.node); });
}

// One for each operator, but only one for those that spell out an activation or an upsampling.
std::vector<TitleCount> titles_in(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<TitleCount> titles;
  while (!nodes.empty()) {
    const std::optional<SpelledActivation> spelled = activation_at_start(graph, nodes);
    const Node& node = graph[nodes.front()];
    if (spelled) {
      titles.push_back({std::string(spelled->name), Family::activation, 1, spelled->operators});
    } else if (starts_with_upsampling(graph, nodes)) {
      titles.push_back({"UpSampling", Family::pooling, 1, 2});
    } else {
      titles.push_back({title_of(node), node.family, 1, 1, nodes.front()});
    }
    nodes = nodes.subspan(titles.back().operators);
  }
  return titles;
}

// Equal neighbours are counted: "2 Pooling + ReLU".
std::string as_chain(const std::vector<TitleCount>& titles) {
  std::vector<TitleCount> links;
  for (const TitleCount& entry : titles) {
    if (links.empty() || links.back().title != entry.title)
      links.push_back({.title = entry.title, .family = entry.family});
    ++links.back().count;
  }

  std::vector<std::string> texts(links.size());
  std::ranges::transform(links, texts.begin(), &TitleCount::text);
  return fmt::to_string(fmt::join(texts, " + "));
}

// By the rank of their family, then the most frequent first, then by the alphabet.
std::vector<TitleCount> counted_titles(const std::vector<TitleCount>& titles) {
  std::vector<TitleCount> counts;
  std::unordered_map<std::string, size_t> index_of;
  for (const TitleCount& one : titles) {
    const auto [entry, is_new] = index_of.emplace(one.title, counts.size());
    if (is_new) counts.push_back({.title = one.title, .family = one.family});
    ++counts[entry->second].count;
    counts[entry->second].operators += one.operators;
  }

  std::ranges::sort(counts, {}, [](const TitleCount& entry) {
    return std::tuple(rank_of(entry.family), -static_cast<int64_t>(entry.count), std::string_view(entry.title));
  });
  return counts;
}

// As many as fit.
std::string as_list(const std::vector<TitleCount>& titles) {
  std::string line;
  for (const TitleCount& entry : titles) {
    const bool is_full = !line.empty() && line.size() + entry.title.size() > kMainTitlesBytes;
    if (is_full) return line + ", …";
    line += line.empty() ? entry.title : ", " + entry.title;
  }
  return line;
}

}  // namespace

NodeId main_node(const Graph& graph, std::span<const NodeId> nodes) {
  return *std::ranges::min_element(nodes, {}, [&](NodeId id) { return rank_of(graph[id].family); });
}

std::string contents_line(const Graph& graph, std::span<const NodeId> nodes) {
  std::string line;
  size_t operators_left = nodes.size();
  for (const TitleCount& entry : counted_titles(titles_in(graph, nodes))) {
    const std::string text = entry.text();
    const bool is_full = !line.empty() && line.size() + text.size() > kContentsLineBytes;
    if (is_full) return fmt::format("{}, {} more", line, operators_left);

    if (!line.empty()) line += ", ";
    line += text;
    operators_left -= entry.operators;
  }
  return line;
}

std::string main_titles(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<TitleCount> titles = titles_in(graph, nodes);
  const std::vector<TitleCount> counts = counted_titles(titles);
  if (counts.size() == 1) {
    const TitleCount& only = counts.front();
    return only.count == 1 ? only.title : fmt::format("{} ×{}", only.title, only.count);
  }

  const Node& last = graph[nodes.back()];
  const bool ends_in_join = structure::does(last, structure::Operation::concatenation);
  if (ends_in_join) titles.pop_back();
  leave_out_minor(graph, titles);

  if (!ends_in_join) return as_list(titles.empty() ? counts : counted_titles(titles));
  if (titles.empty()) return title_of(last);
  return fmt::format("{} → {}", as_list(counted_titles(titles)), title_of(last));
}

std::string chain_title(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<TitleCount> titles = titles_in(graph, nodes);
  std::string title = as_chain(titles);
  if (title.size() <= kChainTitleBytes) return title;

  leave_out_minor(graph, titles);
  title = as_chain(titles);
  return title.size() <= kChainTitleBytes ? title : "";
}

}  // namespace mxviz::views
