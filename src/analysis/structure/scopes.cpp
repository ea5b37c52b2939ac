// Neighbours whose names share a prefix. Names only suggest a block: where a path leaves a scope and comes back, as in
// a_conv -> b_conv -> a_relu, the scope is cut in two.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "analysis/structure/finders.h"
#include "analysis/structure/names.h"

namespace mxviz::structure {
namespace {

using ScopeNumber = Position;  // the position of the scope's first item

// For each item, the scope that it is in, one part below the scope of the whole: in "net", the items of
// net_stage1_unit1 and net_stage1_unit2 are both in net_stage1. An item without such a scope has a number to itself.
std::vector<ScopeNumber> scope_numbers(const Search& search) {
  const std::string_view outer_scope = search.blocks[search.whole].scope;
  std::vector<ScopeNumber> numbers = positions_between(0, search.end());
  std::unordered_map<std::string_view, ScopeNumber> number_of;
  for (Position at = search.first(); at < search.end(); ++at) {
    const std::string_view scope = search.block(at).scope;
    const std::string_view inner_scope = one_part_more(scope, common_scope(scope, outer_scope).size());
    if (inner_scope.empty()) continue;
    numbers[at] = number_of.emplace(inner_scope, at).first->second;
  }

  // A node with an automatic name belongs to the scope on both sides of it: a_conv -> _plus3 -> a_relu.
  for (Position at = search.first(); at < search.end(); ++at) {
    const Item& item = search.items[at];
    if (!search.block(at).scope.empty() || item.inputs.empty()) continue;
    const ScopeNumber before = numbers[std::ranges::max(item.inputs)];
    const auto is_in_same_scope = [&](Position user) { return numbers[user] == before; };
    if (std::ranges::any_of(item.users, is_in_same_scope)) numbers[at] = before;
  }
  return numbers;
}

// Takes the items from the end of the graph, each after its users, and stays in one scope for as long as it can.
// What it takes in one go can be merged without making a cycle.
class ScopeWalk {
 public:
  explicit ScopeWalk(const Search& search)
      : items_(search.items),
        scope_of_(scope_numbers(search)),
        users_left_(items_.size()),
        outside_users_left_(items_.size()),
        ready_items_(items_.size()) {
    for (Position at = search.first(); at < search.end(); ++at) {
      users_left_[at] = items_[at].users.size();
      for (const Position user : items_[at].users) {
        if (scope_of_[user] != scope_of_[at]) ++outside_users_left_[scope_of_[at]];
      }
    }
    for (Position at = search.first(); at < search.end(); ++at) {
      if (items_[at].users.empty()) make_ready(at);
    }
  }

  // The next items of one scope; none at the end. A scope that can be taken whole goes first.
  Positions next() {
    while (!whole_scopes_.empty() || !partial_scopes_.empty()) {
      std::vector<ScopeNumber>& scopes = whole_scopes_.empty() ? partial_scopes_ : whole_scopes_;
      const ScopeNumber scope = scopes.back();
      scopes.pop_back();

      Positions members = take_all_ready(scope);
      if (!members.empty()) return members;
    }
    return {};
  }

 private:
  void make_ready(Position at) {
    const ScopeNumber scope = scope_of_[at];
    ready_items_[scope].push_back(at);
    std::vector<ScopeNumber>& scopes = outside_users_left_[scope] == 0 ? whole_scopes_ : partial_scopes_;
    scopes.push_back(scope);
  }

  Positions take_all_ready(ScopeNumber scope) {
    Positions members;
    Positions& ready = ready_items_[scope];
    while (!ready.empty()) {
      const Position at = ready.back();
      ready.pop_back();
      members.push_back(at);
      release_inputs(at);
    }
    std::ranges::sort(members);
    return members;
  }

  void release_inputs(Position user) {
    for (const Position input : items_[user].inputs) {
      if (items_[input].is_external()) continue;

      const ScopeNumber scope = scope_of_[input];
      if (scope != scope_of_[user]) {
        --outside_users_left_[scope];
        if (outside_users_left_[scope] == 0) whole_scopes_.push_back(scope);
      }
      --users_left_[input];
      if (users_left_[input] == 0) make_ready(input);
    }
  }

  const WorkGraph& items_;
  std::vector<ScopeNumber> scope_of_;       // by item
  std::vector<size_t> users_left_;          // by item: those not taken yet
  std::vector<size_t> outside_users_left_;  // by scope: the same, in other scopes
  std::vector<Positions> ready_items_;      // by scope: items whose users are all taken

  // The scopes that may have ready items.
  std::vector<ScopeNumber> whole_scopes_;    // no user outside is left
  std::vector<ScopeNumber> partial_scopes_;  // some are
};

}  // namespace

Groupings find_scopes(const Search& search) {
  if (search.is_clear_as_it_is()) return {};

  Groupings scopes;
  ScopeWalk walk(search);
  for (Positions members = walk.next(); !members.empty(); members = walk.next()) {
    const bool has_inner_edge = feeds(search.items, members, members);
    if (has_inner_edge) scopes.push_back({.kind = Block::Kind::scope, .instances = {std::move(members)}});
  }
  return scopes;
}

}  // namespace mxviz::structure
