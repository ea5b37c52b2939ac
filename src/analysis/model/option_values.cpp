#include "analysis/model/option_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/diag/limits.h"
#include "base/diag/nearest.h"
#include "base/diag/numbers.h"
#include "base/diag/phrases.h"
#include "base/diag/usage.h"

namespace mxviz::model {
namespace {

constexpr std::string_view kTimes = "×";

[[noreturn]] void refuse_value(const names::Typed& typed, std::string message, std::string help) {
  refuse_usage(std::move(message), std::move(help), typed.place());
}

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::string_view without_brackets(std::string_view text) {
  text = trimmed(text);
  const bool has_them =
      (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
  return has_them ? trimmed(text.substr(1, text.size() - 2)) : text;
}

// The length of the separator at `at`, or 0. An `x` is one in 1x3, NxC and batchx3x8, but not in max_len or idx1.
size_t separator_at(std::string_view text, size_t at) {
  if (text[at] == ',') return 1;
  if (text.substr(at).starts_with(kTimes)) return kTimes.size();
  if (text[at] != 'x' || at == 0 || at + 1 == text.size()) return 0;
  const char before = text[at - 1];
  if (is_digit(before) || before == '?' || before == ' ') return text[at + 1] == ',' ? 0 : 1;
  if (text.find(',') != std::string_view::npos) return 0;
  const size_t after_digits = text.find_first_not_of("0123456789", at + 1);
  const bool number_and_x_follow = after_digits > at + 1 && after_digits < text.size() && text[after_digits] == 'x';
  return std::isupper(static_cast<unsigned char>(before)) != 0 || number_and_x_follow ? 1 : 0;
}

std::vector<std::string_view> split_sizes(std::string_view text) {
  std::vector<std::string_view> sizes;
  size_t begin = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (const size_t length = separator_at(text, at)) {
      sizes.push_back(trimmed(text.substr(begin, at - begin)));
      begin = at + length;
      limits::enforce(sizes.size(), limits::kRank, "dimensions");
    }
  }
  if (begin < text.size()) sizes.push_back(trimmed(text.substr(begin)));  // Python writes (3,)
  limits::enforce(sizes.size(), limits::kRank, "dimensions");
  return sizes;
}

std::optional<Dim> parse_size(std::string_view text, Dialect dialect) {
  if (text == "?" || text == "-1" || text == "None") return Dim();
  if (text.empty()) return std::nullopt;
  if (!is_digit(text.front())) {
    const bool is_name = std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
    return is_name ? std::optional(Dim::named(std::string(text))) : std::nullopt;
  }
  const auto number = whole_number<int64_t>(text);
  if (!number) return std::nullopt;
  return *number == 0 && dialect == Dialect::mxnet ? Dim() : Dim(*number);
}

}  // namespace

Assignment::Assignment(Option option, const std::string& argument) {
  const size_t equals = argument.rfind('=');  // a name may hold one; a value never does
  is_named = equals != std::string::npos;
  const size_t value_begin = is_named ? equals + 1 : 0;
  value = {.option = option, .word = argument.substr(value_begin), .before = argument.substr(0, value_begin)};
  name = {.option = option, .word = is_named ? argument.substr(0, equals) : "", .after = '=' + value.word};
}

Shape parse_shape(const names::Typed& typed, Dialect dialect) {
  Dims dims;
  for (const std::string_view size : split_sizes(without_brackets(typed.word))) {
    const std::optional<Dim> dim = parse_size(size, dialect);
    if (!dim) {
      const size_t begin = size.data() - typed.word.data();
      refuse_value({.option = typed.option,
                    .word = std::string(size),
                    .before = typed.before + typed.word.substr(0, begin),
                    .after = typed.word.substr(begin + size.size())},
                   size.empty() ? "a dimension is missing" : fmt::format("'{}' is not a dimension", size),
                   "write NAME=1,3,224,224; a dimension is a whole number, a name such as N, or ? for unknown");
    }
    dims.push_back(*dim);
  }
  return dims;
}

DType parse_dtype(const names::Typed& typed) {
  if (const MaybeDType dtype = dtype_named(typed.word)) return *dtype;
  std::vector<std::string> names;
  for (int64_t code = 0; const MaybeDType dtype = dtype_of_code(code); ++code) names.emplace_back(name_of(*dtype));
  const std::optional<std::string> nearest = nearest_name(typed.word, names);
  refuse_value(typed, fmt::format("'{}' is not a dtype", typed.word),
               nearest ? did_you_mean(typed.with(*nearest)) : fmt::format("the dtypes are {}", fmt::join(names, ", ")));
}

}  // namespace mxviz::model
