// Groups the entries of a list by a small number, such as the edges of a graph by the node that they leave.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace mxviz::layout {

// With the keys {2, 0, 2}, bucket 0 holds the index 1, bucket 1 is empty, and bucket 2 holds the indices 0 and 2.
class Buckets {
 public:
  // `key_of(index)` must be less than `key_count`.
  template <class KeyOf>
  Buckets(size_t key_count, size_t index_count, KeyOf key_of) : starts_(key_count + 1), indices_(index_count) {
    // A counting sort. Each bucket is filled from its end, which leaves its mark at its start.
    for (size_t index = 0; index < index_count; ++index) ++starts_[key_of(index)];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t end = index_count; end > 0; --end) {
      const auto index = static_cast<uint32_t>(end - 1);
      uint32_t& start = starts_[key_of(index)];
      --start;
      indices_[start] = index;
    }
  }

  // By one member of each entry: `Buckets::by(&Arc::from, arcs, node_count)`.
  template <class Entry, class List>
  static Buckets by(uint32_t Entry::* key, const List& entries, size_t key_count) {
    return {key_count, entries.size(), [&](size_t index) { return entries[index].*key; }};
  }

  size_t size() const { return starts_.size() - 1; }

  // In rising order.
  std::span<const uint32_t> operator[](size_t key) const {
    return std::span(indices_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
  }

 private:
  std::vector<uint32_t> starts_;  // of each bucket in `indices_`, and then the end of the last
  std::vector<uint32_t> indices_;
};

}  // namespace mxviz::layout
