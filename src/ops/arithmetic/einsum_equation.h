// The equation of an einsum, such as "b...ij,jk->b...ik", which MXNet and ONNX write in the same way.
// Any text can be parsed. Each operator decides for itself which equations it refuses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/graph/shape.h"

namespace mxviz {

// The axes of one operand or of the result: "b...ij".
struct Subscripts {
  explicit Subscripts(std::string_view text = "");

  std::string letters() const { return front + back; }

  // How many axes the dots stand for in a tensor of this rank. Empty if the subscripts do not fit that rank.
  std::optional<int64_t> dotted_axes(int64_t rank) const;

  // A number for each axis; axes with the same number are matched. A letter has its character code. The axes under
  // the dots count from the last, because they broadcast: "b...i" with 2 dotted axes gives {'b', -2, -1, 'i'}.
  Ints labels(int64_t dotted) const;

  std::string front;  // the letters before the dots, or all of them
  std::string back;   // the letters after the dots
  bool has_dots = false;
};

struct EinsumEquation {
  explicit EinsumEquation(std::string written);

  std::string text;  // without spaces
  std::vector<Subscripts> operands;
  // Without an arrow it is the dots, and then the letters that occur once, sorted: "kj,ji" gives "...ik".
  Subscripts result;
};

}  // namespace mxviz
