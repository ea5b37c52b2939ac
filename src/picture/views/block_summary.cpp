#include "picture/views/block_summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "picture/views/block_contents.h"
#include "picture/views/block_names.h"
#include "picture/views/idioms.h"
#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;

constexpr size_t kFewWords = 3;

// Building blocks that go by one word.
struct Tally {
  std::string word;
  size_t count = 0;
  size_t importance = 0;

  std::string text() const { return count == 1 ? word : fmt::format("{} ×{}", word, count); }
};

bool tells_something(const Block& block) { return block.layers + block.poolings + block.landmarks > 0; }

// Empty for a block that is described by its children.
std::string word_for(const Subject& subject, const BlockTree& tree, BlockId id) {
  if (tree[id].kind == Block::Kind::node) return title_of(subject.graph()[id]);
  return tree[id].is_repeat() ? "" : idiom_of(subject, tree, id);
}

// In the order in which the words first occur.
std::vector<Tally> tallies_in(const Subject& subject, const BlockTree& tree, BlockId whole) {
  std::vector<Tally> tallies;
  std::unordered_map<std::string, size_t> index_of;
  std::vector<BlockId> stack(tree[whole].children.rbegin(), tree[whole].children.rend());
  while (!stack.empty()) {
    const BlockId id = stack.back();
    stack.pop_back();
    const Block& block = tree[id];
    if (!tells_something(block)) continue;

    std::string word = word_for(subject, tree, id);
    if (word.empty()) {
      stack.insert(stack.end(), block.children.rbegin(), block.children.rend());
      continue;
    }
    const auto [entry, is_new] = index_of.emplace(word, tallies.size());
    if (is_new) tallies.push_back({.word = std::move(word)});
    ++tallies[entry->second].count;
    tallies[entry->second].importance += 2 * block.layers + 4 * block.landmarks + block.poolings;
  }
  return tallies;
}

std::string joined(const std::vector<Tally>& tallies) {
  std::vector<std::string> texts(tallies.size());
  std::ranges::transform(tallies, texts.begin(), &Tally::text);
  return fmt::to_string(fmt::join(texts, ", "));
}

// The least important go first.
std::string fitted(std::vector<Tally> tallies, size_t most_bytes) {
  constexpr size_t kMostWords = 16;
  const size_t all = tallies.size();
  if (all > kMostWords) {
    std::ranges::sort(tallies, std::greater{},
                      [](const Tally& tally) { return std::tie(tally.importance, tally.word); });
    tallies.resize(kMostWords);
  }
  while (tallies.size() > 1 && joined(tallies).size() > most_bytes) {
    tallies.erase(std::ranges::min_element(tallies, {}, &Tally::importance));
  }
  return tallies.size() == all ? joined(tallies) : joined(tallies) + ", …";
}

}  // namespace

std::string summary_of(const Subject& subject, const BlockTree& tree, BlockId id, size_t most_bytes) {
  const Graph& graph = subject.graph();
  const Block& block = tree[id];
  if (block.kind == Block::Kind::node || !tells_something(block)) return main_titles(graph, tree.nodes(id));

  std::vector<Tally> tallies = tallies_in(subject, tree, id);
  if (block.kind != Block::Kind::unit) return fitted(std::move(tallies), most_bytes);

  const Node& join = graph[join_of(graph, tree.nodes(id))];
  if (join.family == Family::layer || join.family == Family::unknown) return fitted(std::move(tallies), most_bytes);
  return fmt::format("{} → {}", fitted(std::move(tallies), most_bytes), title_of(join));
}

bool has_short_summary(const Subject& subject, const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  if (!block.is_loose_group() || block.landmarks > 0 || !tells_something(block)) return false;
  const std::vector<Tally> tallies = tallies_in(subject, tree, id);
  return tallies.size() <= kFewWords && joined(tallies).size() <= kSummaryBytes;
}

}  // namespace mxviz::views
