#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace mxviz::layout {

// The indices of a list of items, sorted by a key of each.
class Buckets {
 public:
  template <class KeyOf>
  Buckets(size_t keys, size_t items, KeyOf key_of) : starts_(keys + 2), items_(items) {
    for (size_t item = 0; item < items; ++item) ++starts_[key_of(item) + 2];
    for (size_t key = 2; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
    for (size_t item = 0; item < items; ++item) items_[starts_[key_of(item) + 1]++] = static_cast<uint32_t>(item);
  }

  size_t size() const { return starts_.size() - 2; }
  std::span<const uint32_t> operator[](size_t key) const {
    return std::span(items_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
  }

 private:
  std::vector<uint32_t> starts_, items_;
};

}  // namespace mxviz::layout
