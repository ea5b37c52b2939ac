#include "analysis/structure/work_graph.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "analysis/structure/data_flow.h"
#include "analysis/structure/item_order.h"
#include "analysis/structure/likeness.h"

namespace mxviz::structure {
namespace {

// Whether the port reads an operator or an input of the model, and not a weight, a label or a constant.
bool reads_data(const Graph& graph, const Node& node, size_t port) {
  if (!node.inputs[port].present()) return false;
  const Node& producer = graph[node.inputs[port].node];
  if (!producer.is_variable()) return true;
  return node.slot(port) == Slot::data && !producer.value;
}

Position append(WorkGraph& items, Item item) {
  items.push_back(std::move(item));
  return static_cast<Position>(items.size() - 1);
}

}  // namespace

Positions positions_between(Position begin, Position end) {
  Positions positions(end - begin);
  std::iota(positions.begin(), positions.end(), begin);
  return positions;
}

WorkGraph work_graph_of(const Graph& graph, const std::vector<Block>& blocks) {
  WorkGraph items;
  Positions position_of(graph.size(), kNowhere);
  const std::vector<bool> is_learned = learned_nodes(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.is_variable()) continue;

    Item item{.block = id, .learned = is_learned[id]};
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      if (!reads_data(graph, node, port)) continue;
      Position& input = position_of[node.inputs[port].node];
      if (input == kNowhere) input = append(items, Item{});  // an external item, at its first use
      item.inputs.push_back(input);
    }
    position_of[id] = append(items, std::move(item));
  }

  for (const TensorRef head : graph.heads) {
    const bool has_item = head.present() && position_of[head.node] != kNowhere;
    if (has_item) items[position_of[head.node]].escapes = true;
  }
  return in_standard_order(std::move(items), blocks);
}

WorkGraph excerpt(const WorkGraph& items, std::span<const Position> members) {
  const auto is_member = [&](Position at) { return std::ranges::binary_search(members, at); };
  WorkGraph result;
  std::unordered_map<Position, Position> new_position;

  // What the members read from the rest of the graph becomes external.
  for (const Position member : members) {
    for (const Position input : items[member].inputs) {
      if (is_member(input) || new_position.contains(input)) continue;
      new_position[input] = append(result, {.learned = items[input].learned});
    }
  }

  for (const Position member : members) {
    Item item = items[member];
    if (!std::ranges::all_of(item.users, is_member)) item.escapes = true;
    for (Position& input : item.inputs) input = new_position.at(input);
    new_position[member] = append(result, std::move(item));
  }
  list_users(result);
  return result;
}

WorkGraph contracted(const WorkGraph& items, const std::vector<BlockId>& new_block_of,
                     const std::vector<Block>& blocks) {
  WorkGraph result;
  std::unordered_map<BlockId, Position> position_of_block;
  const auto place = [&](Position at) {
    const BlockId block = new_block_of[at];
    if (block == kNoBlock) return append(result, {.block = items[at].block});
    if (!position_of_block.contains(block)) position_of_block[block] = append(result, {.block = block});
    return position_of_block[block];
  };

  Positions new_position(items.size());
  for (Position at = 0; at < items.size(); ++at) {
    new_position[at] = place(at);
    Item& merged = result[new_position[at]];
    merged.escapes |= items[at].escapes;
    merged.learned |= items[at].learned;
    for (const Position input : items[at].inputs) {
      const bool is_inner_edge = new_position[input] == new_position[at];
      if (!is_inner_edge) merged.inputs.push_back(new_position[input]);
    }
  }
  return in_standard_order(std::move(result), blocks);
}

bool feeds(const WorkGraph& items, const Positions& earlier, const Positions& later) {
  for (const Position at : later) {
    for (const Position input : items[at].inputs) {
      if (std::ranges::binary_search(earlier, input)) return true;
    }
  }
  return false;
}

std::vector<uint32_t> cut_widths(const WorkGraph& items, Position begin, Position end, Position reach) {
  // Each item adds 1 after its own position, and takes it away after its last use. The running sum is the width.
  // An entry may wrap around below zero, and the sum wraps back.
  std::vector<uint32_t> changes(end - begin + 1);
  const Position earliest = begin - std::min(begin, reach);
  for (Position at = earliest; at < end; ++at) {
    if (items[at].is_external()) continue;
    const Positions& users = items[at].users;
    const auto out_of_reach = std::ranges::upper_bound(users, at + reach);
    if (out_of_reach == users.begin()) continue;
    const Position last_use = *std::prev(out_of_reach);
    if (last_use < begin) continue;

    ++changes[std::max(at + 1, begin) - begin];
    --changes[std::min(last_use + 1, end) - begin];
  }
  changes.pop_back();
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

uint64_t group_hash(const WorkGraph& items, std::span<const Position> members, const std::vector<Block>& blocks,
                    HashField field) {
  std::vector<uint64_t> hashes;  // of each member, with the members that lead to it
  hashes.reserve(members.size());
  for (const Position member : members) {
    uint64_t hash = blocks[items[member].block].*field;
    for (const Position input : items[member].inputs) {
      const auto found = std::ranges::lower_bound(members, input);  // never the end, as `member` is after its input
      if (*found == input) hash = mix(hash, hashes[found - members.begin()]);
    }
    hashes.push_back(hash);
  }
  return std::accumulate(hashes.begin(), hashes.end(), uint64_t{0});
}

}  // namespace mxviz::structure
