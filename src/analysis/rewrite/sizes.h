#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "base/graph/emitter.h"

namespace mxviz {

// Turns symbolic sizes into tensors: reads each from the shape of a tensor that has it, or computes it from its parts.
class Sizes {
 public:
  void notice(Value value, const Shape& shape);
  Value write(const Dims& dims, Emitter& out);

  // What is noticed and written inside a body cannot be used outside it.
  size_t enter_body() const { return journal_.size(); }
  void leave_body(size_t entered);

 private:
  struct Carrier {
    Value tensor;
    int64_t axis = 0;
    Value size;  // once it has been written
  };

  void remember(const Dim& dim, const Carrier& carrier);
  Value write_one(const Dim& dim, Emitter& out);
  Value compute(const Dim& dim, Emitter& out);

  std::unordered_map<Dim, Carrier> carriers_;
  std::vector<std::pair<Dim, std::optional<Carrier>>> journal_;  // what each change replaced
};

}  // namespace mxviz
