#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace mxviz {

// Sets of the numbers below a size. Each goes by its least member.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  size_t size() const { return parents_.size(); }

  size_t find(size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  // False when the two were in one set already.
  bool join(size_t one, size_t other) {
    one = find(one);
    other = find(other);
    parents_[std::max(one, other)] = std::min(one, other);
    return one != other;
  }

 private:
  std::vector<size_t> parents_;
};

}  // namespace mxviz
