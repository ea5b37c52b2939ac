#include "analysis/structure/item_order.h"

#include <algorithm>
#include <utility>

namespace mxviz::structure {
namespace {

void drop_repeated_inputs(WorkGraph& items) {
  Positions last_user(items.size(), kNowhere);
  for (Position at = 0; at < items.size(); ++at) {
    const auto is_repeated = [&](Position input) {
      const Position user_before = std::exchange(last_user[input], at);
      return user_before == at;
    };
    std::erase_if(items[at].inputs, is_repeated);
  }
}

// Depth first from `roots`, each item after its inputs, which are visited in the order that `inputs_of` gives.
template <typename InputsOf>
Positions post_order(size_t size, const Positions& roots, InputsOf inputs_of) {
  struct Visit {
    Position at;
    size_t next_input = 0;
  };
  Positions order;
  std::vector<Visit> stack;
  std::vector<bool> seen(size);
  const auto enter = [&](Position at) {
    if (seen[at]) return;
    seen[at] = true;
    stack.push_back({.at = at});
  };

  for (const Position root : roots) {
    enter(root);
    while (!stack.empty()) {
      const Visit visit = stack.back();
      const Positions& inputs = inputs_of(visit.at);
      if (visit.next_input < inputs.size()) {
        ++stack.back().next_input;
        enter(inputs[visit.next_input]);
      } else {
        order.push_back(visit.at);
        stack.pop_back();
      }
    }
  }
  return order;
}

// Following the longest path first puts the main line before everything that hangs on its side.
class DeepestFirst {
 public:
  DeepestFirst(const WorkGraph& items, const std::vector<Block>& blocks)
      : items_(items), depth_(items.size()), index_in_list_(items.size()), sorted_inputs_(items.size()) {
    const Positions all = positions_between(0, static_cast<Position>(items.size()));
    const auto inputs_of = [&](Position at) -> const Positions& { return items[at].inputs; };
    for (const Position at : post_order(items.size(), all, inputs_of)) {
      if (items[at].is_external()) continue;
      Positions& inputs = sorted_inputs_[at];
      inputs = items[at].inputs;
      sort_by_depth(inputs);

      const uint32_t depth_before = inputs.empty() ? 0 : depth_[inputs.front()];
      depth_[at] = depth_before + blocks[items[at].block].operators;
    }
  }

  Positions order() {
    // The first walk fixes the order of the joins. The second starts from those alone, and so moves each item with
    // one input down to its first user.
    Positions anchors = walk_from(externals_and_ends());
    std::erase_if(anchors, [&](Position at) { return !is_anchor(items_[at]); });
    return walk_from(anchors);
  }

 private:
  static bool is_anchor(const Item& item) { return item.is_external() || item.users.empty() || item.inputs.size() > 1; }

  // Items of equal depth keep their order.
  void sort_by_depth(Positions& list) {
    if (list.size() < 2) return;
    for (Position index = 0; index < list.size(); ++index) index_in_list_[list[index]] = index;
    std::ranges::sort(list, {}, [&](Position at) { return std::pair(-int64_t{depth_[at]}, index_in_list_[at]); });
  }

  Positions externals_and_ends() {
    Positions roots;
    Positions ends;
    for (Position at = 0; at < items_.size(); ++at) {
      if (items_[at].is_external()) roots.push_back(at);
      if (items_[at].users.empty()) ends.push_back(at);
    }
    sort_by_depth(ends);
    roots.insert(roots.end(), ends.begin(), ends.end());
    return roots;
  }

  Positions walk_from(const Positions& roots) const {
    const auto inputs_of = [&](Position at) -> const Positions& { return sorted_inputs_[at]; };
    return post_order(items_.size(), roots, inputs_of);
  }

  const WorkGraph& items_;
  std::vector<uint32_t> depth_;  // the operators on the longest path that ends in each item
  Positions index_in_list_;      // only for sort_by_depth()
  std::vector<Positions> sorted_inputs_;
};

}  // namespace

WorkGraph in_standard_order(WorkGraph items, const std::vector<Block>& blocks) {
  drop_repeated_inputs(items);
  list_users(items);
  const Positions order = DeepestFirst(items, blocks).order();

  WorkGraph result;
  result.reserve(items.size());
  Positions new_position(items.size());
  for (const Position at : order) {
    new_position[at] = static_cast<Position>(result.size());
    result.push_back(std::move(items[at]));
    for (Position& input : result.back().inputs) input = new_position[input];
  }
  list_users(result);
  return result;
}

void list_users(WorkGraph& items) {
  for (Item& item : items) item.users.clear();
  for (Position at = 0; at < items.size(); ++at) {
    for (const Position input : items[at].inputs) items[input].users.push_back(at);
  }
}

}  // namespace mxviz::structure
