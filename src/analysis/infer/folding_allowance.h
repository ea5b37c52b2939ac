#pragma once

#include <cstddef>

namespace mxviz {

// Keeps the folding of one graph's constants in proportion to those that it stores, so that a small file cannot take
// much time or memory. All amounts are bytes.
class FoldingAllowance {
 public:
  void add_stored(size_t bytes) { stored_ += bytes; }

  bool permits(size_t work) const { return growth_ <= kBase + stored_ && work_ + work <= kBase + (kPasses * stored_); }

  void spend(size_t work, size_t growth) {
    work_ += work;
    growth_ += growth;
  }

 private:
  static constexpr size_t kBase = size_t{128} << 20;
  static constexpr size_t kPasses = 8;  // over the stored constants, however many nodes read them

  size_t stored_ = 0, work_ = 0, growth_ = 0;
};

}  // namespace mxviz
