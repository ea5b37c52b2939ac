#include "analysis/structure/flow.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace mxviz::structure {
namespace {

void drop_repeated_inputs(Flow& flow) {
  Positions last_user(flow.size(), kNowhere);
  for (Position at = 0; at < flow.size(); ++at) {
    std::erase_if(flow[at].inputs, [&](Position input) { return std::exchange(last_user[input], at) == at; });
  }
}

void list_users(Flow& flow) {
  for (Item& item : flow) item.users.clear();
  for (Position at = 0; at < flow.size(); ++at) {
    for (const Position input : flow[at].inputs) flow[input].users.push_back(at);
  }
}

// Depth first from `roots`, each item after its inputs, which are visited in the order that `inputs_of` gives.
template <typename InputsOf>
Positions post_order(size_t size, const Positions& roots, InputsOf inputs_of) {
  Positions order;
  std::vector<bool> seen(size);
  std::vector<std::pair<Position, size_t>> stack;
  const auto visit = [&](Position at) {
    if (!seen[at]) stack.emplace_back(at, 0);
    seen[at] = true;
  };
  for (const Position root : roots) {
    visit(root);
    while (!stack.empty()) {
      const auto [at, next] = stack.back();
      if (const Positions& inputs = inputs_of(at); next < inputs.size()) {
        ++stack.back().second;
        visit(inputs[next]);
      } else {
        order.push_back(at);
        stack.pop_back();
      }
    }
  }
  return order;
}

// Following the longest path first puts the main line before everything that hangs on its side.
Positions deepest_first_order(const Flow& flow, const std::vector<Block>& blocks) {
  const Positions all = stretch(0, static_cast<Position>(flow.size()));
  std::vector<uint32_t> depth(flow.size());
  Positions place(flow.size());
  const auto sort_deepest_first = [&](Positions& items) {
    for (Position index = 0; index < items.size(); ++index) place[items[index]] = index;
    std::ranges::sort(items, {}, [&](Position at) { return std::pair(-int64_t{depth[at]}, place[at]); });
  };
  std::vector<Positions> sorted(flow.size());
  for (const Position at : post_order(flow.size(), all, [&](Position of) -> auto& { return flow[of].inputs; })) {
    if (flow[at].is_source()) continue;
    sorted[at] = flow[at].inputs;
    if (sorted[at].size() > 1) sort_deepest_first(sorted[at]);
    depth[at] = blocks[flow[at].block].operators + (sorted[at].empty() ? 0 : depth[sorted[at].front()]);
  }
  Positions roots, ends;
  for (const Position at : all) {
    if (flow[at].is_source()) roots.push_back(at);
    if (flow[at].users.empty()) ends.push_back(at);
  }
  sort_deepest_first(ends);
  roots.insert(roots.end(), ends.begin(), ends.end());
  const auto inputs_of = [&](Position of) -> auto& { return sorted[of]; };
  // A second walk, from the meetings alone, moves what has one input down to its first user.
  Positions joints = post_order(flow.size(), roots, inputs_of);
  std::erase_if(joints, [&](Position at) {
    return !flow[at].is_source() && !flow[at].users.empty() && flow[at].inputs.size() < 2;
  });
  return post_order(flow.size(), joints, inputs_of);
}

Flow ordered(Flow flow, const std::vector<Block>& blocks) {
  drop_repeated_inputs(flow);
  list_users(flow);
  const Positions order = deepest_first_order(flow, blocks);
  Positions moved(flow.size());
  Flow result;
  result.reserve(flow.size());
  for (const Position at : order) {
    moved[at] = static_cast<Position>(result.size());
    result.push_back(std::move(flow[at]));
    for (Position& input : result.back().inputs) input = moved[input];
  }
  list_users(result);
  return result;
}

}  // namespace

Positions stretch(Position begin, Position end) {
  Positions positions(end - begin);
  std::iota(positions.begin(), positions.end(), begin);
  return positions;
}

Flow flow_of(const Graph& graph, const std::vector<Block>& blocks) {
  Flow flow;
  Positions position(graph.size(), kNowhere);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.is_variable()) continue;
    Item item{.block = id, .learned = node.family == Family::layer};
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      if (!node.inputs[port].present()) continue;
      const NodeId input = node.inputs[port].node;
      if (graph[input].is_variable() && (node.slot(port) != Slot::data || graph[input].value)) continue;
      if (position[input] == kNowhere) {
        position[input] = static_cast<Position>(flow.size());
        flow.emplace_back();
      }
      item.inputs.push_back(position[input]);
      item.learned |= flow[position[input]].learned;
    }
    position[id] = static_cast<Position>(flow.size());
    flow.push_back(std::move(item));
  }
  for (const TensorRef head : graph.heads) {
    if (head.present() && position[head.node] != kNowhere) flow[position[head.node]].escapes = true;
  }
  return ordered(std::move(flow), blocks);
}

Flow excerpt(const Flow& flow, std::span<const Position> members) {
  const auto is_member = [&](Position at) { return std::ranges::binary_search(members, at); };
  Flow part;
  std::unordered_map<Position, Position> moved;
  for (const Position member : members) {
    for (const Position input : flow[member].inputs) {
      if (!is_member(input) && moved.emplace(input, part.size()).second)
        part.push_back({.learned = flow[input].learned});
    }
  }
  for (const Position member : members) {
    Item item = flow[member];
    item.escapes = item.escapes || !std::ranges::all_of(item.users, is_member);
    for (Position& input : item.inputs) input = moved.at(input);
    moved.emplace(member, part.size());
    part.push_back(std::move(item));
  }
  list_users(part);
  return part;
}

Flow contracted(const Flow& flow, const std::vector<BlockId>& merged, const std::vector<Block>& blocks) {
  Flow result;
  Positions moved(flow.size());
  std::unordered_map<BlockId, Position> position_of;
  for (Position at = 0; at < flow.size(); ++at) {
    const auto fresh = static_cast<Position>(result.size());
    const bool stays = merged[at] == kNoBlock;
    moved[at] = stays ? fresh : position_of.emplace(merged[at], fresh).first->second;
    if (moved[at] == fresh) result.push_back({.block = stays ? flow[at].block : merged[at]});
    Item& item = result[moved[at]];
    item.escapes |= flow[at].escapes;
    item.learned |= flow[at].learned;
    for (const Position input : flow[at].inputs) {
      if (moved[input] != moved[at]) item.inputs.push_back(moved[input]);
    }
  }
  return ordered(std::move(result), blocks);
}

bool feeds(const Flow& flow, const Positions& earlier, const Positions& later) {
  return std::ranges::any_of(later, [&](Position at) {
    return std::ranges::any_of(flow[at].inputs,
                               [&](Position input) { return std::ranges::binary_search(earlier, input); });
  });
}

std::vector<uint32_t> widths(const Flow& flow, Position begin, Position end, Position reach) {
  std::vector<uint32_t> changes(end - begin + 1);  // wraps around below zero, and back in the sum
  for (Position at = begin - std::min(begin, reach); at < end; ++at) {
    const Positions& users = flow[at].users;
    const auto beyond = std::ranges::upper_bound(users, at + reach);
    if (flow[at].is_source() || beyond == users.begin() || *std::prev(beyond) < begin) continue;
    ++changes[std::max(at + 1, begin) - begin];
    --changes[std::min(*std::prev(beyond) + 1, end) - begin];
  }
  changes.pop_back();
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return changes;
}

uint64_t fingerprint(const Flow& flow, std::span<const Position> members, const std::vector<Block>& blocks,
                     uint64_t Block::* key) {
  std::vector<uint64_t> hashes;
  hashes.reserve(members.size());
  for (const Position member : members) {
    uint64_t hash = blocks[flow[member].block].*key;
    for (const Position input : flow[member].inputs) {
      const auto found = std::ranges::lower_bound(members, input);
      if (*found == input) hash = mix(hash, hashes[found - members.begin()]);
    }
    hashes.push_back(hash);
  }
  return std::accumulate(hashes.begin(), hashes.end(), uint64_t{0});
}

}  // namespace mxviz::structure
