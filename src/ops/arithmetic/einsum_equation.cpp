#include "ops/arithmetic/einsum_equation.h"

#include <algorithm>
#include <map>
#include <utility>

namespace mxviz {
namespace {

constexpr std::string_view kDots = "...";
constexpr std::string_view kArrow = "->";

std::vector<Subscripts> parse_operands(std::string_view text) {
  std::vector<Subscripts> operands;
  size_t begin = 0;
  while (begin <= text.size()) {
    const size_t end = std::min(text.find(',', begin), text.size());
    operands.emplace_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return operands;
}

Subscripts implied_result(const std::vector<Subscripts>& operands) {
  std::map<char, size_t> occurrences;
  for (const Subscripts& operand : operands) {
    for (const char letter : operand.letters()) ++occurrences[letter];
  }

  Subscripts result(kDots);
  for (const auto& [letter, count] : occurrences) {
    if (count == 1) result.back += letter;
  }
  return result;
}

}  // namespace

Subscripts::Subscripts(std::string_view text) {
  const size_t dots = text.find(kDots);
  has_dots = dots != std::string_view::npos;
  front = text.substr(0, dots);
  if (has_dots) back = text.substr(dots + kDots.size());
}

std::optional<int64_t> Subscripts::dotted_axes(int64_t rank) const {
  const int64_t without_letter = rank - std::ssize(front) - std::ssize(back);
  const bool fits = has_dots ? without_letter >= 0 : without_letter == 0;
  if (!fits) return std::nullopt;
  return without_letter;
}

Ints Subscripts::labels(int64_t dotted) const {
  Ints result;
  for (const char letter : front) result.push_back(static_cast<unsigned char>(letter));
  if (has_dots) {
    for (int64_t label = -dotted; label < 0; ++label) result.push_back(label);
  }
  for (const char letter : back) result.push_back(static_cast<unsigned char>(letter));
  return result;
}

EinsumEquation::EinsumEquation(std::string written) : text(std::move(written)) {
  std::erase(text, ' ');
  const std::string_view whole = text;
  const size_t arrow = whole.find(kArrow);
  const bool states_result = arrow != std::string_view::npos;

  operands = parse_operands(whole.substr(0, arrow));
  result = states_result ? Subscripts(whole.substr(arrow + kArrow.size())) : implied_result(operands);
}

}  // namespace mxviz
