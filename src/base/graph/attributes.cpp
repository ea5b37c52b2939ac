#include "base/graph/attributes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace mxviz {
namespace {

std::string list_text(const std::vector<double>& numbers) {
  std::vector<std::string> texts(numbers.size());
  std::ranges::transform(numbers, texts.begin(), shortest_text);
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

struct Printer {
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return shortest_text(number); }
  std::string operator()(const Ints& numbers) const { return fmt::format("[{}]", fmt::join(numbers, ", ")); }
  std::string operator()(const std::vector<double>& numbers) const { return list_text(numbers); }
  std::string operator()(const std::vector<std::string>& texts) const {
    return fmt::format("[{}]", fmt::join(texts, ", "));
  }
  std::string operator()(const Array& array) const {
    constexpr size_t kLongestList = 8;
    if (array.size() > kLongestList) return fmt::format("{} {}", name_of(array.dtype()), array.shape().str());
    if (!is_float(array.dtype())) return array.dims().empty() ? (*this)(array.integer(0)) : (*this)(array.integers());
    return array.dims().empty() ? shortest_text(array.number(0)) : list_text(array.numbers());
  }
};

}  // namespace

const Attribute* find(const Attributes& attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

void set(Attributes& attributes, Attribute attribute) {
  const auto found = std::ranges::find(attributes, attribute.name, &Attribute::name);
  if (found == attributes.end()) {
    attributes.push_back(std::move(attribute));
  } else {
    *found = std::move(attribute);
  }
}

void unset(Attributes& attributes, std::string_view name) {
  std::erase_if(attributes, [name](const Attribute& attribute) { return attribute.name == name; });
}

std::string to_text(const AttributeValue& value) { return std::visit(Printer{}, value); }

std::string shortest_text(double number) {
  const auto single = static_cast<float>(number);
  const bool whole = number == std::trunc(number) && std::abs(number) < 1e15;
  return single == number && !whole ? fmt::format("{}", single) : fmt::format("{}", number);
}

}  // namespace mxviz
