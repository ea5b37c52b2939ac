#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.h"
#include "cli/shell.h"

namespace mxviz::cli {
namespace {

std::vector<std::string> spellings_of(const Flag& flag) {
  const size_t comma = flag.names.find(',');
  if (comma == std::string::npos) return {flag.names};
  return {flag.names.substr(0, comma), flag.names.substr(comma + 1)};
}

std::string choices_of(const Flag& flag) { return fmt::to_string(fmt::join(flag.choices, " ")); }

// Where nothing is offered, the shell falls back on file names.
std::string bash_completions(const std::vector<Usage>& usages) {
  std::string commands;
  std::string cases;
  for (const Usage& usage : usages) {
    commands += usage.name + ' ';
    std::string flags;
    for (const Flag& flag : usage.flags) {
      for (const std::string& name : spellings_of(flag)) {
        if (!flag.is_positional()) flags += name + ' ';
        if (flag.choices.empty()) continue;
        cases += fmt::format("    {}:{}:*) words='{}' ;;\n", usage.name, flag.is_positional() ? usage.name : name,
                             choices_of(flag));
      }
    }
    cases += fmt::format("    {}:*:-*) words='{}--help' ;;\n", usage.name, flags);
  }
  return fmt::format(R"(_mxviz() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3:$2 in
{}  esac
  ((COMP_CWORD == 1)) && words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _mxviz mxviz
)",
                     cases, commands);
}

std::string zsh_specification(const Flag& flag, const std::string& name) {
  const std::string_view repeats = std::holds_alternative<std::vector<std::string>*>(flag.target) ? "*" : "";
  const std::string action = flag.choices.empty() ? "_files" : fmt::format("({})", choices_of(flag));
  if (flag.is_positional()) return fmt::format("{}:{}:{}", repeats, name, action);
  std::string help;
  for (const char c : flag.help) help += std::string(c == ']' ? "\\" : "") + c;
  return fmt::format("{}{}[{}]{}", repeats, name, help,
                     flag.value.empty() ? "" : fmt::format(":{}:{}", flag.value, action));
}

std::string zsh_completions(const std::vector<Usage>& usages) {
  std::string commands;
  std::string cases;
  for (const Usage& usage : usages) {
    commands += fmt::format("  {}\n", shell_quoted(usage.name + ':' + usage.purpose));
    cases += fmt::format("  {}) _arguments", usage.name);
    for (const Flag& flag : usage.flags) {
      for (const std::string& name : spellings_of(flag))
        cases += " \\\n    " + shell_quoted(zsh_specification(flag, name));
    }
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef mxviz
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     commands, cases);
}

std::string fish_completions(const std::vector<Usage>& usages) {
  std::string text;
  for (const Usage& usage : usages) {
    text += fmt::format("complete -c mxviz -n __fish_use_subcommand -f -a {} -d {}\n", usage.name,
                        shell_quoted(usage.purpose));
    for (const Flag& flag : usage.flags) {
      if (flag.is_positional() && flag.choices.empty()) continue;
      text += fmt::format("complete -c mxviz -n '__fish_seen_subcommand_from {}'", usage.name);
      for (const std::string& name : spellings_of(flag)) {
        if (!flag.is_positional()) text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!flag.value.empty()) text += " -r";
      if (!flag.choices.empty()) text += fmt::format(" -f -a '{}'", choices_of(flag));
      text += fmt::format(" -d {}\n", shell_quoted(flag.help));
    }
  }
  return text;
}

class CompletionsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "completions",
            .purpose = "Print a script that completes commands and flags in a shell",
            .flags = {{"SHELL", "", &shell_, "The shell to write it for", {"bash", "zsh", "fish"}}},
            .examples = {{"source <(mxviz completions bash)", "Use it in this shell"}}};
  }

  Exit run(const Console& console) override {
    const auto commands = all_commands();
    const std::vector<Usage> usages = usages_of(commands);
    if (shell_ == "bash") {
      console.print(bash_completions(usages));
    } else {
      console.print(shell_ == "zsh" ? zsh_completions(usages) : fish_completions(usages));
    }
    return Exit::done;
  }

 private:
  std::string shell_;
};

}  // namespace

std::unique_ptr<Command> completions_command() { return std::make_unique<CompletionsCommand>(); }

}  // namespace mxviz::cli
