#include "cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "io/output.h"
#include "model/typed.h"
#include "report/findings.h"

namespace mxviz::cli {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// There is nowhere to report that this failed.
void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

report::Terminal terminal_at(int descriptor) {
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) return {};
  return {.colour = environment("NO_COLOR").empty() && environment("TERM") != "dumb", .width = size.ws_col};
}

}  // namespace

Console::Console(const std::vector<std::string>& arguments)
    : out_(terminal_at(STDOUT_FILENO)), error_(terminal_at(STDERR_FILENO)), command_line_("mxviz") {
  for (const std::string& argument : arguments) command_line_ += ' ' + argument;
}

void Console::print(std::string_view text) const {
  has_printed_ = true;
  io::write_file("-", text);
}

void Console::print_json(report::Json::Members members, const Findings& findings) const {
  notice(findings);
  members.emplace_back("findings", report::findings_json(findings));
  print(report::Json::document(members));
}

void Console::show(Findings findings, bool all) const {
  notice(findings);
  if (is_quiet_) std::erase_if(findings, [](const Finding& finding) { return finding.severity != Severity::error; });
  for (Finding& finding : findings) widen(finding.place);
  write_error(report::findings_text(findings, error_, all));
}

void Console::notice(const Findings& findings) const {
  if (std::ranges::count(findings, Severity::warning, &Finding::severity) > 0) has_warned_ = true;
}

void Console::say(std::string_view line) const {
  if (!is_quiet_) write_error(printable(line) + '\n');
}

void Console::status(std::string_view line) const {
  if (error_.width > 0 && !is_quiet_) write_error("\r\x1b[K" + printable(line));
}

// Shows a flag amid the whole command line, unless that would wrap.
void Console::widen(Place& place) const {
  constexpr size_t kLongestLine = 110;
  if (!place.excerpt || place.excerpt->source != model::kCommandLine || command_line_.size() > kLongestLine) return;
  Excerpt& excerpt = *place.excerpt;
  const size_t blank = (command_line_ + ' ').rfind(' ' + excerpt.text + ' ');
  if (blank == std::string::npos) return;
  excerpt.text = command_line_;
  excerpt.mark_begin += blank + 1;
  excerpt.mark_end += blank + 1;
}

}  // namespace mxviz::cli
