// A stable sort by key. std::stable_sort is not used, as its libstdc++ 12 version makes Clang warn of a deprecation.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace mxviz::diff {

template <typename T, typename Key>
void sort_stably(std::vector<T>& items, Key key) {
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(std::invoke(key, items[i]), i); });

  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const size_t i : order) sorted.push_back(std::move(items[i]));
  items = std::move(sorted);
}

}  // namespace mxviz::diff
