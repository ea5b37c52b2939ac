#include "cli/help.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace mxviz::cli {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

// ANSI's codes.
constexpr int kBold = 1;
constexpr int kFaint = 2;

std::string painted(std::string_view text, int code, const Terminal& terminal) {
  return terminal.colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

std::string help_heading(std::string_view title, const Terminal& terminal) {
  return fmt::format("\n{}\n", painted(title, kBold, terminal));
}

std::string entries_section(std::string_view title, const Entries& entries, const Terminal& terminal) {
  if (entries.empty()) return {};
  size_t width = 0;
  for (const auto& [name, _] : entries) width = std::max(width, name.size());
  std::string text = help_heading(title, terminal);
  for (const auto& [name, definition] : entries) text += fmt::format("  {:{}}  {}\n", name, width, definition);
  return text;
}

std::string examples_section(const std::vector<Example>& examples, const Terminal& terminal) {
  if (examples.empty()) return {};
  std::string text = help_heading("Examples:", terminal);
  for (const Example& example : examples) {
    text += fmt::format("  {}\n  {}\n", painted("# " + example.purpose, kFaint, terminal), example.command);
  }
  return text;
}

bool is_repeatable(const Flag& flag) { return std::holds_alternative<std::vector<std::string>*>(flag.target); }

}  // namespace

std::string synopsis(const Usage& usage) {
  std::string text = "mxviz " + usage.name;
  for (const Flag& flag : usage.flags) {
    if (!flag.is_positional()) continue;
    text += std::holds_alternative<std::string*>(flag.target) ? ' ' + flag.names : fmt::format(" [{}]", flag.names);
    if (is_repeatable(flag)) text += "...";
  }
  return std::ranges::all_of(usage.flags, &Flag::is_positional) ? text : text + " [FLAGS]";
}

std::string spelling(const Flag& flag) {
  std::string text = flag.names;
  if (const size_t comma = text.find(','); comma != std::string::npos) text.insert(comma + 1, " ");
  return flag.value.empty() ? text : text + ' ' + flag.value;
}

std::string meaning(const Flag& flag) {
  if (!flag.choices.empty()) return fmt::format("{} ({})", flag.help, fmt::join(flag.choices, ", "));
  return is_repeatable(flag) && !flag.is_positional() ? flag.help + " (repeatable)" : flag.help;
}

std::string program_help(std::span<const Usage> usages, const Terminal& terminal) {
  Entries commands;
  std::vector<Example> examples;
  for (const Usage& usage : usages) {
    commands.emplace_back(usage.name, usage.purpose);
    if (!usage.examples.empty() && usage.flags.front().names == "MODEL") examples.push_back(usage.examples.front());
  }
  const Entries flags = {{"-h, --help", "Show this, or after a command, that command's flags"},
                         {"--version", "Show the version, and the libraries in use"}};
  return fmt::format("mxviz: {}\n\nUsage: mxviz COMMAND [ARGUMENTS]\n", kPurpose) +
         entries_section("Commands:", commands, terminal) + entries_section("Flags:", flags, terminal) +
         examples_section(examples, terminal);
}

std::string command_help(const Usage& usage, const Terminal& terminal) {
  Entries arguments;
  Entries flags;
  for (const Flag& flag : usage.flags)
    (flag.is_positional() ? arguments : flags).emplace_back(spelling(flag), meaning(flag));
  return fmt::format("{}\n\nUsage: {}\n", usage.purpose, synopsis(usage)) +
         entries_section("Arguments:", arguments, terminal) + entries_section("Flags:", flags, terminal) +
         examples_section(usage.examples, terminal);
}

}  // namespace mxviz::cli
