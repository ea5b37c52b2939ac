// The manual page and docs/commands.md, from the same Usage that parses the flags.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/model_request.h"
#include "cli/version.h"

namespace mxviz::cli {
namespace {

constexpr std::array kExitMeanings = {
    "Done; for diff, equivalent. Unknown shapes and unknown operators are warnings",
    "The model has errors, a name was not found, the export is blocked, or the two models differ; with --strict, a "
    "warning",
    "Bad usage, a file that cannot be read or written or is no model, or a limit exceeded",
    "diff found no difference, but could not prove everything",
};

constexpr std::string_view kStreams =
    "Results go to standard output; findings and progress go to standard error. Colour is used on a terminal, unless "
    "NO_COLOR is set. A file appears whole or not at all, and never replaces an input.";

// MODEL and the flags that go with it, which are described once.
std::vector<Flag> common_flags() {
  static ModelRequest unused;
  return with_model_flags(unused, {});
}

std::vector<Flag> own_flags(const Usage& usage, const std::vector<Flag>& general) {
  std::vector<Flag> common = common_flags();
  common.insert(common.end(), general.begin(), general.end());
  std::vector<Flag> flags = usage.flags;
  std::erase_if(flags, [&](const Flag& flag) { return std::ranges::count(common, flag.names, &Flag::names) > 0; });
  return flags;
}

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char c : text) {
    const size_t special = std::string_view("-\\'").find(c);
    escaped += special == std::string_view::npos ? std::string(1, c) : std::array{"\\-", "\\e", "\\(aq"}.at(special);
  }
  return escaped;
}

std::string roff_flags(const std::vector<Flag>& flags) {
  std::string text;
  for (const Flag& flag : flags)
    text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(spelling(flag)), roff(meaning(flag)));
  return text;
}

std::string roff_manual(const std::vector<Usage>& usages, const std::vector<Flag>& general) {
  std::string text =
      fmt::format(".TH MXVIZ 1 \"\" \"mxviz {}\"\n.SH NAME\nmxviz \\- {}\n.SH SYNOPSIS\n.nf\n", kVersion, kPurpose);
  for (const Usage& usage : usages) text += roff(synopsis(usage)) + '\n';
  text += fmt::format(".fi\n.SH DESCRIPTION\n{}\n.SH OPTIONS\n{}.SH MODEL\n{}.SH COMMANDS\n", kStreams,
                      roff_flags(general), roff_flags(common_flags()));
  for (const Usage& usage : usages) {
    text += fmt::format(".SS {}\n{}.\n{}", usage.name, roff(usage.purpose), roff_flags(own_flags(usage, general)));
    for (const Example& example : usage.examples) {
      text += fmt::format(".PP\n{}:\n.IP\n.EX\n{}\n.EE\n", roff(example.purpose), roff(example.command));
    }
  }
  text += ".SH EXIT STATUS\n";
  for (size_t status = 0; status < kExitMeanings.size(); ++status)
    text += fmt::format(".TP\n.B {}\n{}\n", status, kExitMeanings.at(status));
  return text;
}

std::string markdown_heading(std::string_view term) { return fmt::format("| {} | Meaning |\n| --- | --- |\n", term); }

std::string markdown_row(std::string_view term, std::string_view definition) {
  std::string row = "|";
  for (const std::string_view cell : {term, definition}) {
    row += ' ';
    for (const char c : cell) row += c == '|' ? std::string("\\|") : std::string(1, c);
    row += " |";
  }
  return row + '\n';
}

std::string markdown_flags(const std::vector<Flag>& flags) {
  std::string table = markdown_heading("Argument");
  for (const Flag& flag : flags) table += markdown_row(fmt::format("`{}`", spelling(flag)), meaning(flag));
  return table;
}

std::string markdown_manual(const std::vector<Usage>& usages, const std::vector<Flag>& general) {
  std::string exits = markdown_heading("Exit status");
  for (size_t status = 0; status < kExitMeanings.size(); ++status)
    exits += markdown_row(std::to_string(status), kExitMeanings.at(status));
  std::string text = fmt::format(
      "# Commands\n\n<!-- Written by: mxviz manual --markdown > docs/commands.md -->\n\n{}\n\n{}\n"
      "Every command takes these.\n\n{}\n## MODEL\n\n"
      "Every command that takes a MODEL takes these. [Models, shapes and weights](models.md) has the details.\n\n{}",
      kStreams, exits, markdown_flags(general), markdown_flags(common_flags()));
  for (const Usage& usage : usages) {
    text += fmt::format("\n## {}\n\n{}.\n\n```text\n{}\n", usage.name, usage.purpose, synopsis(usage));
    for (const Example& example : usage.examples) text += fmt::format("\n# {}\n{}\n", example.purpose, example.command);
    text += "```\n\n" + markdown_flags(own_flags(usage, general));
  }
  return text;
}

class ManualCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "manual",
            .purpose = "Print the manual page",
            .flags = {{"--markdown", "", &markdown_, "Print it as Markdown"}},
            .examples = {{"mxviz manual | man -l -", "Read it without installing it"}}};
  }

  Exit run(const Console& console) override {
    const auto commands = all_commands();
    console.print(markdown_ ? markdown_manual(usages_of(commands), general_flags())
                            : roff_manual(usages_of(commands), general_flags()));
    return Exit::done;
  }

 private:
  bool markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> manual_command() { return std::make_unique<ManualCommand>(); }

}  // namespace mxviz::cli
