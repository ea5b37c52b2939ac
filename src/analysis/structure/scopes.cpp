// Neighbours whose names share a prefix. Names only propose: a scope that paths leave and re-enter is cut there.
#include <algorithm>
#include <unordered_map>

#include "analysis/structure/finders.h"
#include "analysis/structure/names.h"

namespace mxviz::structure {
namespace {

// A number for each item, equal for those in the same scope one level below the one that they all share.
Positions scope_numbers(const Search& search) {
  const std::string_view shared = search.blocks[search.whole].scope;
  Positions numbers = stretch(0, search.size());
  std::unordered_map<std::string_view, Position> number_of;
  for (Position at = search.first(); at < search.size(); ++at) {
    const std::string_view scope = search.block(at).scope;
    const std::string_view next = one_part_more(scope, common_scope(scope, shared).size());
    if (!next.empty()) numbers[at] = number_of.emplace(next, at).first->second;
  }
  // A node with an automatic name belongs to the scope that it lies in the middle of.
  for (Position at = search.first(); at < search.size(); ++at) {
    const Item& item = search.flow[at];
    if (!search.block(at).scope.empty() || item.inputs.empty()) continue;
    const Position before = numbers[std::ranges::max(item.inputs)];
    if (std::ranges::any_of(item.users, [&](Position user) { return numbers[user] == before; })) numbers[at] = before;
  }
  return numbers;
}

// Takes items from the end of the flow, each after its users, staying in one scope for as long as it can.
class ScopeWalk {
 public:
  explicit ScopeWalk(const Search& search)
      : flow_(search.flow),
        scope_(scope_numbers(search)),
        users_left_(flow_.size()),
        outside_users_left_(flow_.size()),
        ready_(flow_.size()) {
    for (Position at = search.first(); at < search.size(); ++at) {
      users_left_[at] = flow_[at].users.size();
      for (const Position user : flow_[at].users) outside_users_left_[scope_[at]] += scope_[user] == scope_[at] ? 0 : 1;
    }
    for (Position at = search.first(); at < search.size(); ++at) {
      if (flow_[at].users.empty()) release(at);
    }
  }

  // The next stretch of one scope; empty at the end. A scope that can be taken whole goes first.
  Positions next() {
    Positions members;
    while (members.empty() && !(whole_.empty() && partial_.empty())) {
      Positions& scopes = whole_.empty() ? partial_ : whole_;
      Positions& ready = ready_[scopes.back()];
      scopes.pop_back();
      while (!ready.empty()) {
        members.push_back(ready.back());
        ready.pop_back();
        take(members.back());
      }
    }
    std::ranges::sort(members);
    return members;
  }

 private:
  void release(Position at) {
    ready_[scope_[at]].push_back(at);
    (outside_users_left_[scope_[at]] == 0 ? whole_ : partial_).push_back(scope_[at]);
  }

  void take(Position at) {
    for (const Position input : flow_[at].inputs) {
      if (flow_[input].is_source()) continue;
      if (scope_[input] != scope_[at] && --outside_users_left_[scope_[input]] == 0) whole_.push_back(scope_[input]);
      if (--users_left_[input] == 0) release(input);
    }
  }

  const Flow& flow_;
  Positions scope_;
  std::vector<size_t> users_left_;          // by item
  std::vector<size_t> outside_users_left_;  // by scope
  std::vector<Positions> ready_;            // by scope
  Positions whole_, partial_;               // scopes that may have something ready
};

}  // namespace

Groupings find_scopes(const Search& search) {
  Groupings scopes;
  const Block::Kind kind = search.blocks[search.whole].kind;
  const bool is_small_whole =
      kind != Block::Kind::root && kind != Block::Kind::scope && search.size() - search.first() <= kMostChildren;
  if (is_small_whole) return scopes;
  ScopeWalk walk(search);
  for (Positions members = walk.next(); !members.empty(); members = walk.next()) {
    if (feeds(search.flow, members, members))
      scopes.push_back({.kind = Block::Kind::scope, .instances = {std::move(members)}});
  }
  return scopes;
}

}  // namespace mxviz::structure
