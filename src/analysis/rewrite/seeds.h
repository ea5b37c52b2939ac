#pragma once

#include <cstdint>
#include <random>
#include <unordered_set>

namespace mxviz {

// Seeds for the random generators of one graph: no two are equal, and every rewrite gets the same ones.
// Without a seed, OpenVINO's RandomNormal is not normal.
class Seeds {
 public:
  double next();

 private:
  std::mt19937 engine_;
  std::unordered_set<uint32_t> given_;
};

}  // namespace mxviz
