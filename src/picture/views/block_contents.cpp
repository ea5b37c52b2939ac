#include "picture/views/block_contents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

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

  std::string text() const { return count == 1 ? title : fmt::format("{} {}", count, title); }
};

// One for each operator, but only one for those that spell out an activation.
std::vector<TitleCount> titles_in(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<TitleCount> titles;
  while (!nodes.empty()) {
    const std::optional<SpelledActivation> spelled = activation_at_start(graph, nodes);
    const Node& node = graph[nodes.front()];
    if (spelled) {
      titles.push_back({std::string(spelled->name), Family::activation, 1, spelled->operators});
    } else {
      titles.push_back({title_of(node), node.family, 1, 1});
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
std::vector<TitleCount> counted_titles(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<TitleCount> counts;
  std::unordered_map<std::string, size_t> index_of;
  for (const TitleCount& one : titles_in(graph, nodes)) {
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

}  // namespace

NodeId main_node(const Graph& graph, std::span<const NodeId> nodes) {
  return *std::ranges::min_element(nodes, {}, [&](NodeId id) { return rank_of(graph[id].family); });
}

std::string contents_line(const Graph& graph, std::span<const NodeId> nodes) {
  std::string line;
  size_t operators_left = nodes.size();
  for (const TitleCount& entry : counted_titles(graph, nodes)) {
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
  std::vector<TitleCount> titles = counted_titles(graph, nodes);
  if (titles.size() == 1) return titles.front().text();

  // What ends in a concatenation is a join before all.
  const Node& last = graph[nodes.back()];
  if (structure::does(last, structure::Operation::concatenation)) {
    const auto join = std::ranges::find(titles, title_of(last), &TitleCount::title);
    std::rotate(titles.begin(), join, std::next(join));
  }

  std::string line;
  for (const TitleCount& entry : titles) {
    const bool is_full = !line.empty() && line.size() + entry.title.size() > kMainTitlesBytes;
    if (is_full) return line + ", …";
    line += line.empty() ? entry.title : ", " + entry.title;
  }
  return line;
}

std::string chain_title(const Graph& graph, std::span<const NodeId> nodes) {
  std::string title = as_chain(titles_in(graph, nodes));
  if (title.size() <= kChainTitleBytes) return title;

  std::vector<NodeId> without_reshapes(nodes.begin(), nodes.end());
  std::erase_if(without_reshapes, [&](NodeId id) {
    return graph[id].family == Family::reshaping && !structure::does(graph[id], structure::Operation::concatenation);
  });
  title = as_chain(titles_in(graph, without_reshapes));
  return title.size() <= kChainTitleBytes ? title : "";
}

}  // namespace mxviz::views
