#pragma once

#include <fmt/format.h>

#include <string>
#include <unordered_map>
#include <unordered_set>

namespace mxviz {

class UniqueNames {
 public:
  // Keeps `name` for the first who asks for exactly that.
  void reserve(const std::string& name) { reserved_.insert(name); }

  // `wish`, or if that is given out, the first free one of wish_2, wish_3, ...
  std::string take(const std::string& wish) {
    std::string stem = wish.empty() ? "unnamed" : wish;
    size_t& count = counts_[stem];
    if (++count == 1) return stem;
    std::string name = fmt::format("{}_{}", stem, count);
    while (reserved_.contains(name) || counts_.contains(name)) name = fmt::format("{}_{}", stem, ++count);
    counts_[name] = 1;
    return name;
  }

 private:
  std::unordered_set<std::string> reserved_;
  std::unordered_map<std::string, size_t> counts_;
};

}  // namespace mxviz
