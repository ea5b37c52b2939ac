#include "ops/mxnet_ops/attr_text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <memory>

namespace mxviz::mxnet_ops {
namespace {

template <typename Number>
std::optional<Number> parse_whole(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

bool equals_in_any_case(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::optional<int64_t> parse_integer(std::string_view text, bool allow_long_suffix) {
  text = trimmed(text);
  if (allow_long_suffix && text.ends_with('L')) text.remove_suffix(1);  // Python 2
  return parse_whole<int64_t>(text);
}

std::optional<double> parse_float(std::string_view text) {
  text = trimmed(text);
  if (const auto number = parse_whole<double>(text)) return number;
  if (text.ends_with('f') || text.ends_with('F')) return parse_whole<double>(text.substr(0, text.size() - 1));
  return std::nullopt;
}

std::optional<bool> parse_bool(std::string_view text) {
  text = trimmed(text);
  if (text == "1" || equals_in_any_case(text, "true")) return true;
  if (text == "0" || equals_in_any_case(text, "false")) return false;
  return std::nullopt;
}

std::optional<std::vector<std::string_view>> split_tuple(std::string_view text) {
  text = trimmed(text);
  std::vector<std::string_view> items;
  if (text == "None") return items;
  if (text.empty() || text.ends_with('L')) return std::nullopt;
  if (text.front() != '(' && text.front() != '[') return std::vector{text};
  if (text.size() < 2 || (text.back() != ')' && text.back() != ']')) return std::nullopt;
  for (text = trimmed(text.substr(1, text.size() - 2)); !text.empty();) {
    const size_t comma = std::min(text.find(','), text.size());
    items.push_back(trimmed(text.substr(0, comma)));
    text = text.substr(std::min(comma + 1, text.size()));
  }
  return items;
}

}  // namespace mxviz::mxnet_ops
