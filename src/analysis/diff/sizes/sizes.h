// Puts numbers in place of named sizes: 2*H+1 is 19 where H is 9.
#pragma once

#include <map>
#include <set>
#include <string>

#include "base/graph/shape.h"

namespace mxviz::diff {

using Sizes = std::map<std::string, int64_t>;  // {"N": 2, "H": 9}

// Each throws Fault for a size that is not known, or has a name that `sizes` lacks.
int64_t number_at(const Dim& dim, const Sizes& sizes);
Ints numbers_at(const Shape& shape, const Sizes& sizes);

// What sizes are made of: 2*H+1 has the name H and the numbers 2 and 1.
struct NamesAndNumbers {
  std::set<std::string> names;
  std::set<int64_t> numbers;

  void add(const Dim& dim);
};

}  // namespace mxviz::diff
