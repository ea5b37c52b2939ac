#include "ops/onnx_ops/equation.h"

#include <algorithm>
#include <map>
#include <utility>

namespace mxviz::onnx_ops {

Subscripts::Subscripts(std::string_view text) {
  const size_t dots = text.find("...");
  has_dots = dots != std::string_view::npos;
  front = text.substr(0, dots);
  if (has_dots) back = text.substr(dots + 3);
}

Equation::Equation(std::string written) : text(std::move(written)) {
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  const std::string_view left = std::string_view(text).substr(0, arrow);
  std::map<char, size_t> occurrences;
  for (size_t begin = 0; begin <= left.size();) {
    const size_t end = std::min(left.find(',', begin), left.size());
    const Subscripts& operand = operands.emplace_back(left.substr(begin, end - begin));
    for (const char letter : operand.front + operand.back) ++occurrences[letter];
    begin = end + 1;
  }
  std::string implied = "...";
  for (const auto& [letter, count] : occurrences) {
    if (count == 1) implied += letter;
  }
  result = Subscripts(arrow == std::string::npos ? implied : text.substr(arrow + 2));
}

}  // namespace mxviz::onnx_ops
