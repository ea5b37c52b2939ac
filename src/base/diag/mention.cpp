#include "base/diag/mention.h"

#include <fmt/format.h>

#include "base/diag/numbers.h"

namespace mxviz {
namespace {

// A record is this, the option, a blank, the length of the value if there is one, a blank, and the value.
// No UTF-8 text has the first byte, and with its length given a value may hold anything.
constexpr std::string_view kRecordStart = "\xFF<option>";

std::optional<std::string_view> take_field(std::string_view& text) {
  const size_t blank = text.find(' ');
  if (blank == std::string_view::npos) return std::nullopt;
  const std::string_view field = text.substr(0, blank);
  text.remove_prefix(blank + 1);
  return field;
}

// Leaves `text` as it is unless it starts with the fields of a whole record.
std::optional<Mention> take_record(std::string_view& text) {
  std::string_view rest = text;
  const std::optional<std::string_view> name = take_field(rest);
  const std::optional<std::string_view> length_field = take_field(rest);
  if (!name || !length_field) return std::nullopt;
  Mention found{.option = std::string(*name)};
  if (!length_field->empty()) {
    const std::optional<size_t> length = whole_number<size_t>(*length_field);
    if (!length || *length > rest.size()) return std::nullopt;
    found.value = rest.substr(0, *length);
    rest.remove_prefix(*length);
  }
  text = rest;
  return found;
}

}  // namespace

std::string mention(Option option) { return fmt::format("{}{}  ", kRecordStart, option.name); }

std::string mention(Option option, std::string_view value) {
  return fmt::format("{}{} {} {}", kRecordStart, option.name, value.size(), value);
}

std::string replace_mentions(std::string_view text, const std::function<std::string(const Mention&)>& spell) {
  std::string spelled;
  for (size_t start = text.find(kRecordStart); start != std::string_view::npos; start = text.find(kRecordStart)) {
    spelled += text.substr(0, start);
    text.remove_prefix(start + kRecordStart.size());
    const std::optional<Mention> found = take_record(text);
    spelled += found ? spell(*found) : std::string(kRecordStart);
  }
  return spelled.append(text);
}

}  // namespace mxviz
