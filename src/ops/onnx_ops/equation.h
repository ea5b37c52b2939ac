// The equation of an Einsum.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mxviz::onnx_ops {

// One operand or the result: "ab...c".
struct Subscripts {
  explicit Subscripts(std::string_view text = "");

  std::string front;
  std::string back;
  bool has_dots;
};

struct Equation {
  explicit Equation(std::string written);

  std::string text;  // without spaces
  std::vector<Subscripts> operands;
  Subscripts result;  // without an arrow: the dots, and then the letters that occur once
};

}  // namespace mxviz::onnx_ops
