#include "picture/views/side_by_side_rows.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "analysis/rewrite/rewrite.h"
#include "base/graph/disjoint_sets.h"

namespace mxviz::views {
namespace {

// A node of one of the two graphs.
struct SideNode {
  size_t side;
  NodeId id;
};

// Disjoint sets of the nodes of two graphs.
class NodeSets {
 public:
  explicit NodeSets(const Graphs& graphs) : graphs_(graphs), sets_(graphs[0]->size() + graphs[1]->size()) {}

  size_t set_of(SideNode node) {
    const size_t offset = node.side == 0 ? 0 : graphs_[0]->size();
    return sets_.find(offset + node.id);
  }
  void join(SideNode one, SideNode other) { sets_.join(set_of(one), set_of(other)); }

  // The nodes that are `wanted`, set by set.
  template <typename Wanted>
  std::vector<NodesBySide> list(Wanted wanted) {
    std::vector<NodesBySide> sets(sets_.size());
    for (const size_t side : {0, 1}) {
      for (NodeId id = 0; id < graphs_.at(side)->size(); ++id) {
        const SideNode node{.side = side, .id = id};
        if (wanted(node)) sets[set_of(node)].at(side).push_back(id);
      }
    }
    std::erase_if(sets, [](const NodesBySide& set) { return set[0].empty() && set[1].empty(); });
    return sets;
  }

 private:
  Graphs graphs_;
  DisjointSets sets_;
};

// A row is a set of nodes. Matches and folded parts each join their nodes into one.
class RowBuilder {
 public:
  explicit RowBuilder(const Graphs& graphs)
      : graphs_(graphs),
        rows_(graphs),
        states_{std::vector<State>(graphs[0]->size()), std::vector<State>(graphs[1]->size())} {}

  // Inputs and operators never share a box, even when they are in one match.
  void add_match(const diff::Match& match) {
    std::vector<SideNode> inputs;
    std::vector<SideNode> operators;
    const auto sort_in = [&](SideNode member) {
      std::vector<SideNode>& list = node(member).is_variable() ? inputs : operators;
      list.push_back(member);
    };
    for (const NodeId id : match.nodes) sort_in({.side = 0, .id = id});
    for (const NodeId id : match.other_nodes) sort_in({.side = 1, .id = id});

    const bool is_one_sided = !operators.empty() && operators.front().side == operators.back().side;
    const bool is_spare = is_one_sided && match.state == diff::Match::State::equal;
    add_row(inputs, State::placed);
    add_row(operators, is_spare ? State::spare : State::placed);
  }

  // A folded part has a row of its own, whatever is in it.
  void add_part(std::span<const NodeId> nodes) {
    for (const NodeId id : nodes) {
      const SideNode member{.side = 0, .id = id};
      rows_.join({.side = 0, .id = nodes.front()}, member);
      if (nodes.size() > 1) state(member) = State::placed;
    }
  }

  std::vector<NodesBySide> finish() {
    for (const size_t side : {0, 1}) {
      attach_spares_to_producers(side);
      attach_spares_to_readers(side);
    }
    const auto gets_a_box = [&](SideNode member) {
      return !node(member).is_variable() || state(member) != State::unmatched;
    };
    return rows_.list(gets_a_box);
  }

 private:
  enum class State : uint8_t {
    unmatched,
    spare,   // it has no counterpart and makes no difference, so it should join a neighbour's row
    placed,  // it has its row
  };

  const Node& node(SideNode member) const { return (*graphs_.at(member.side))[member.id]; }
  State& state(SideNode member) { return states_.at(member.side)[member.id]; }

  void add_row(const std::vector<SideNode>& members, State new_state) {
    for (const SideNode member : members) {
      state(member) = new_state;
      rows_.join(members.front(), member);
    }
  }

  void attach_spares_to_producers(size_t side) {
    const Graph& graph = *graphs_.at(side);
    for (NodeId id = 0; id < graph.size(); ++id) {
      const SideNode member{.side = side, .id = id};
      if (state(member) == State::spare) attach(member, latest_producer(graph, id));
    }
  }

  // Backwards, so that a chain of spare nodes follows its last one.
  void attach_spares_to_readers(size_t side) {
    const Graph& graph = *graphs_.at(side);
    for (NodeId after = graph.size(); after > 0; --after) {
      const SideNode member{.side = side, .id = after - 1};
      if (state(member) != State::spare) continue;
      const std::vector<Use> uses = graph.uses(member.id);
      if (!uses.empty()) attach(member, uses.front().node);
    }
  }

  // The last of the operators that the node reads; kNoNode when it reads none.
  static NodeId latest_producer(const Graph& graph, NodeId id) {
    NodeId latest = kNoNode;
    for (const TensorRef input : graph[id].inputs) {
      if (!input.present() || graph[input.node].is_variable()) continue;
      if (latest == kNoNode || input.node > latest) latest = input.node;
    }
    return latest;
  }

  void attach(SideNode spare, NodeId neighbour_id) {
    const SideNode neighbour{.side = spare.side, .id = neighbour_id};
    if (neighbour_id == kNoNode || state(neighbour) != State::placed) return;

    // Several spare nodes may be in one match. If each joined its own neighbour, those rows would become one.
    const bool is_attached_already = attached_rows_.contains(rows_.set_of(spare));
    if (!is_attached_already) rows_.join(neighbour, spare);
    attached_rows_.insert(rows_.set_of(spare));
    state(spare) = State::placed;
  }

  const Graphs& graphs_;
  NodeSets rows_;
  std::array<std::vector<State>, 2> states_;  // by side and node
  std::unordered_set<size_t> attached_rows_;
};

// Sets MatchedRow::part and MatchedRow::is_folded.
void note_parts(const structure::BlockTree& tree, const structure::Fold& fold, MatchedRow& row) {
  for (const NodeId id : row.nodes[0]) {
    if (fold.part_of[id] == structure::kNoPart) return;  // a row of inputs
    const structure::Part& part = fold.parts[fold.part_of[id]];
    const size_t operators = tree.nodes(part.first, part.last).size();
    if (operators > 1) row.is_folded = true;
    if (operators == row.nodes[0].size()) row.part = part;
  }
}

}  // namespace

std::vector<MatchedRow> matched_rows(const Graphs& graphs, std::span<const diff::Match> matches,
                                     const structure::BlockTree& tree, const structure::Fold* fold) {
  RowBuilder builder(graphs);
  for (const diff::Match& match : matches) builder.add_match(match);
  if (fold) {
    for (const structure::Part& part : fold->parts) builder.add_part(tree.nodes(part.first, part.last));
  }

  std::vector<MatchedRow> rows;
  for (NodesBySide& nodes : builder.finish()) {
    rows.push_back({.nodes = std::move(nodes)});
    if (fold) note_parts(tree, *fold, rows.back());
  }
  return rows;
}

std::vector<diff::Match> matches_by_origin(const Graph& graph, const Graph& rewritten, std::span<const Role> roles) {
  // As in a diff, matches hold operators and inputs, but no weights or labels.
  const auto is_matched = [&](SideNode member) {
    if (member.side == 0) return roles[member.id] == Role::operation || roles[member.id] == Role::input;
    const Node& node = rewritten[member.id];
    if (!node.is_variable()) return true;
    return !node.origins.empty() && roles[node.origins.front()] == Role::input;
  };

  NodeSets sets({&graph, &rewritten});
  for (NodeId id = 0; id < rewritten.size(); ++id) {
    const SideNode member{.side = 1, .id = id};
    if (!is_matched(member)) continue;
    for (const NodeId origin : rewritten[id].origins) sets.join({.side = 0, .id = origin}, member);
  }

  const auto is_hole = [&](NodeId id) { return rewritten[id].op == kHoleOp; };
  std::vector<diff::Match> matches;
  for (NodesBySide& nodes : sets.list(is_matched)) {
    const bool has_hole = std::ranges::any_of(nodes[1], is_hole);
    matches.push_back({.nodes = std::move(nodes[0]),
                       .other_nodes = std::move(nodes[1]),
                       .state = has_hole ? diff::Match::State::different : diff::Match::State::equal});
  }
  return matches;
}

}  // namespace mxviz::views
