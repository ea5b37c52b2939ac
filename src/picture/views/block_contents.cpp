#include "picture/views/block_contents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

constexpr size_t kContentsLineBytes = 32;
constexpr size_t kChainTitleBytes = 36;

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

  std::string text() const { return count == 1 ? title : fmt::format("{} {}", count, title); }
};

// By the rank of their family, then the most frequent first, then by the alphabet.
std::vector<TitleCount> counted_titles(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<TitleCount> counts;
  std::unordered_map<std::string, size_t> index_of;
  for (const NodeId id : nodes) {
    const std::string title = title_of(graph[id]);
    const auto [entry, is_new] = index_of.emplace(title, counts.size());
    if (is_new) counts.push_back({.title = title, .family = graph[id].family});
    ++counts[entry->second].count;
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
    operators_left -= entry.count;
  }
  return line;
}

std::string chain_title(const Graph& graph, std::span<const NodeId> nodes) {
  std::vector<TitleCount> links;
  for (const NodeId id : nodes) {
    const std::string title = title_of(graph[id]);
    if (links.empty() || links.back().title != title) links.push_back({.title = title, .family = graph[id].family});
    ++links.back().count;
  }

  std::vector<std::string> texts(links.size());
  std::ranges::transform(links, texts.begin(), &TitleCount::text);
  const std::string joined = fmt::to_string(fmt::join(texts, " + "));
  return joined.size() <= kChainTitleBytes ? joined : "";
}

}  // namespace mxviz::views
