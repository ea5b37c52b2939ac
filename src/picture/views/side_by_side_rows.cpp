#include "picture/views/side_by_side_rows.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/rewrite/rewrite.h"
#include "base/graph/disjoint_sets.h"

namespace mxviz::views {
namespace {

// Disjoint sets of the nodes of two graphs.
class NodeSets {
 public:
  explicit NodeSets(const Graphs& graphs) : first_size_(graphs[0]->size()), sets_(first_size_ + graphs[1]->size()) {}

  size_t size() const { return sets_.size(); }
  size_t find(size_t side, NodeId id) { return sets_.find(side * first_size_ + id); }
  void join(size_t one, size_t other) { sets_.join(one, other); }

  // The members that are `wanted`, set by set.
  template <typename Wanted>
  std::vector<std::array<std::vector<NodeId>, 2>> list(Wanted wanted) {
    std::vector<std::array<std::vector<NodeId>, 2>> sets(size());
    for (size_t member = 0; member < size(); ++member) {
      const size_t side = member < first_size_ ? 0 : 1;
      const auto id = static_cast<NodeId>(member - side * first_size_);
      if (wanted(side, id)) sets[find(side, id)].at(side).push_back(id);
    }
    std::erase_if(sets, [](const auto& set) { return set[0].empty() && set[1].empty(); });
    return sets;
  }

 private:
  size_t first_size_;
  DisjointSets sets_;
};

class RowBuilder {
 public:
  explicit RowBuilder(const Graphs& graphs)
      : graphs_(graphs),
        sets_(graphs),
        stands_{std::vector<Stand>(graphs[0]->size()), std::vector<Stand>(graphs[1]->size())} {}

  // Inputs and operators never share a box, even when they are in one match.
  void add(const diff::Match& match) {
    for (const bool variables : {true, false}) {
      std::vector<std::pair<size_t, NodeId>> members;
      for (const size_t side : {0, 1}) {
        for (const NodeId id : side == 0 ? match.nodes : match.other_nodes) {
          if (node(side, id).is_variable() == variables) members.emplace_back(side, id);
        }
      }
      for (const auto& [side, id] : members) {
        const bool is_spare =
            !variables && match.state == diff::Match::State::equal && members.front().first == members.back().first;
        stands_.at(side)[id] = is_spare ? Stand::spare : Stand::settled;
        sets_.join(sets_.find(members.front().first, members.front().second), sets_.find(side, id));
      }
    }
  }

  // A folded part has a row of its own, whatever is in it.
  void add_part(std::span<const NodeId> nodes) {
    for (const NodeId id : nodes) {
      sets_.join(sets_.find(0, nodes.front()), sets_.find(0, id));
      if (nodes.size() > 1) stands_[0][id] = Stand::settled;
    }
  }

  std::vector<std::array<std::vector<NodeId>, 2>> finish() {
    for (const size_t side : {0, 1}) {
      const Graph& graph = *graphs_.at(side);
      for (NodeId id = 0; id < graph.size(); ++id) {
        if (stands_.at(side)[id] == Stand::spare) settle(side, id, latest_producer(side, id));
      }
      for (NodeId id = graph.size(); id-- > 0;) {
        if (stands_.at(side)[id] == Stand::spare && !graph.uses(id).empty())
          settle(side, id, graph.uses(id).front().node);
      }
    }
    return sets_.list([&](size_t side, NodeId id) {
      return !node(side, id).is_variable() || stands_.at(side)[id] != Stand::unmatched;
    });
  }

 private:
  enum class Stand : uint8_t { unmatched, spare, settled };

  const Node& node(size_t side, NodeId id) const { return (*graphs_.at(side))[id]; }

  NodeId latest_producer(size_t side, NodeId id) const {
    NodeId latest = kNoNode;
    for (const TensorRef input : node(side, id).inputs) {
      if (!input.present() || node(side, input.node).is_variable()) continue;
      if (latest == kNoNode || input.node > latest) latest = input.node;
    }
    return latest;
  }

  void settle(size_t side, NodeId id, NodeId host) {
    if (host == kNoNode || stands_.at(side)[host] != Stand::settled) return;
    // Once a match of several spare nodes has a host, a second would merge two rows.
    if (!hosted_.contains(sets_.find(side, id))) sets_.join(sets_.find(side, host), sets_.find(side, id));
    hosted_.insert(sets_.find(side, id));
    stands_.at(side)[id] = Stand::settled;
  }

  const Graphs& graphs_;
  NodeSets sets_;
  std::array<std::vector<Stand>, 2> stands_;
  std::unordered_set<size_t> hosted_;
};

}  // namespace

std::vector<MatchedRow> matched_rows(const Graphs& graphs, std::span<const diff::Match> matches,
                                     const structure::BlockTree& tree, const structure::Fold* fold) {
  RowBuilder builder(graphs);
  for (const diff::Match& match : matches) builder.add(match);
  if (fold != nullptr) {
    for (const structure::Part& part : fold->parts) builder.add_part(tree.nodes(part.first, part.last));
  }
  std::vector<MatchedRow> rows;
  for (auto& nodes : builder.finish()) {
    MatchedRow& row = rows.emplace_back(MatchedRow{std::move(nodes)});
    for (const NodeId id : row.nodes[0]) {
      if (fold == nullptr || fold->part_of[id] == structure::kNoPart) break;
      const structure::Part& part = fold->parts[fold->part_of[id]];
      const size_t size = tree.nodes(part.first, part.last).size();
      row.is_folded = row.is_folded || size > 1;
      if (size == row.nodes[0].size()) row.part = part;
    }
  }
  return rows;
}

std::vector<diff::Match> matches_by_origin(const Graph& graph, const Graph& rewritten, std::span<const Role> roles) {
  NodeSets sets({&graph, &rewritten});
  const auto is_matched = [&](size_t side, NodeId id) {
    if (side == 0) return roles[id] == Role::operation || roles[id] == Role::input;
    const Node& node = rewritten[id];
    return !node.is_variable() || (!node.origins.empty() && roles[node.origins.front()] == Role::input);
  };
  for (NodeId id = 0; id < rewritten.size(); ++id) {
    if (!is_matched(1, id)) continue;
    for (const NodeId origin : rewritten[id].origins) sets.join(sets.find(0, origin), sets.find(1, id));
  }
  std::vector<diff::Match> matches;
  for (auto& [nodes, other_nodes] : sets.list(is_matched)) {
    const bool has_gap = std::ranges::any_of(other_nodes, [&](NodeId id) { return rewritten[id].op == kGapOp; });
    matches.push_back({std::move(nodes), std::move(other_nodes),
                       has_gap ? diff::Match::State::different : diff::Match::State::equal});
  }
  return matches;
}

}  // namespace mxviz::views
