#include "analysis/structure/chains.h"

namespace mxviz::structure {

std::vector<Positions> chains_of(const Search& search, const std::function<bool(Position)>& can_be_in) {
  const auto goes_on = [&](Position from) {
    const Item& item = search.items[from];
    if (!item.has_one_user()) return false;
    const Position next = item.users.front();
    return search.items[next].inputs.size() == 1 && can_be_in(next);
  };

  std::vector<Positions> chains;
  std::vector<bool> is_in_chain(search.end());
  for (Position start = search.first(); start < search.end(); ++start) {
    if (is_in_chain[start] || !can_be_in(start)) continue;

    Positions& chain = chains.emplace_back(Positions{start});
    while (goes_on(chain.back())) {
      chain.push_back(search.items[chain.back()].users.front());
      is_in_chain[chain.back()] = true;
    }
  }
  return chains;
}

}  // namespace mxviz::structure
