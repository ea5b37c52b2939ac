#include "report/findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/diag/phrases.h"

namespace mxviz::report {
namespace {

constexpr size_t kShownPerCode = 5;
constexpr size_t kLongestMessage = 2000;  // a name can be megabytes long

Ink ink_of(Severity severity) {
  if (severity == Severity::error) return Ink::red;
  return severity == Severity::warning ? Ink::yellow : Ink::cyan;
}

std::string message_text(std::string_view message) { return shortened(printable(message), kLongestMessage); }

std::string excerpt_text(const Place& place, Ink ink, const Terminal& terminal) {
  if (!place.excerpt) return {};
  const Excerpt& excerpt = *place.excerpt;
  std::string line = excerpt.text;
  std::ranges::replace(line, '\t', ' ');
  const size_t begin = std::min(excerpt.mark_begin, line.size());
  const size_t end = std::clamp(excerpt.mark_end, begin, line.size());
  const std::string indent(display_width(printable(line.substr(0, begin))), ' ');
  const std::string marks(std::max<size_t>(display_width(printable(line.substr(begin, end - begin))), 1), '^');

  const std::string number = excerpt.line == 0 ? "  " : fmt::format("{:>2}", excerpt.line);
  const std::string margin(number.size(), ' ');
  const std::string position = excerpt.line == 0 ? "" : fmt::format(":{}:{}", excerpt.line, excerpt.column);
  std::string text =
      fmt::format("{}{} {}{}\n", margin, terminal.paint("-->", Ink::blue), printable(excerpt.source), position);
  if (line.empty()) return text;
  text += fmt::format("{} {}\n", terminal.paint(number + " |", Ink::blue), printable(line));
  return text + fmt::format("{} {}{}\n", terminal.paint(margin + " |", Ink::blue), indent, terminal.paint(marks, ink));
}

std::string finding_text(const Finding& finding, const Terminal& terminal) {
  const Ink ink = ink_of(finding.severity);
  std::string text =
      fmt::format("{}: {}\n", terminal.paint(fmt::format("{}[{}]", name_of(finding.severity), finding.code), ink),
                  terminal.paint(message_text(finding.message), Ink::bold));
  text += excerpt_text(finding.place, ink, terminal);
  for (const Note& note : finding.notes) {
    text += fmt::format("{}: {}\n", terminal.paint("note", Ink::cyan), message_text(note.message));
    text += excerpt_text(note.place, Ink::cyan, terminal);
  }
  if (finding.help.empty()) return text;
  return text + fmt::format("{}: {}\n", terminal.paint("help", Ink::green), message_text(finding.help));
}

Json place_json(const Place& place) {
  if (!place.excerpt || place.excerpt->line == 0) return {};
  return Json::object(
      {{"file", place.excerpt->source}, {"line", place.excerpt->line}, {"column", place.excerpt->column}});
}

}  // namespace

Json::Members finding_members(const Finding& finding) {
  std::vector<Json> notes;
  notes.reserve(finding.notes.size());
  for (const Note& note : finding.notes) {
    notes.push_back(Json::object({{"message", note.message}, {"place", place_json(note.place)}}));
  }
  return {{"severity", name_of(finding.severity)},
          {"code", finding.code},
          {"message", finding.message},
          {"help", finding.help},
          {"nodes", finding.nodes},
          {"other_nodes", finding.other_nodes},
          {"place", place_json(finding.place)},
          {"notes", Json::array(notes)}};
}

std::string findings_text(const Findings& findings, const Terminal& terminal, bool all) {
  std::vector<std::string> paragraphs;
  std::map<std::string_view, size_t> seen;
  for (const Finding& finding : findings) {
    if (all || ++seen[finding.code] <= kShownPerCode) paragraphs.push_back(finding_text(finding, terminal));
  }
  for (const auto& [code, count] : seen) {
    if (count <= kShownPerCode) continue;
    paragraphs.push_back(fmt::format("{}: {} more of the kind [{}] left out\n", terminal.paint("note", Ink::cyan),
                                     count - kShownPerCode, code));
  }
  return fmt::format("{}", fmt::join(paragraphs, "\n"));
}

Json findings_json(const Findings& findings) {
  std::vector<Json> rows;
  rows.reserve(findings.size());
  for (const Finding& finding : findings) rows.push_back(Json::object(finding_members(finding)));
  return Json::rows(rows);
}

std::string tally(const Findings& findings) {
  std::vector<std::string> parts;
  for (const Severity severity : {Severity::error, Severity::warning}) {
    const auto count = std::ranges::count(findings, severity, &Finding::severity);
    if (count > 0) parts.push_back(counted(count, name_of(severity)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace mxviz::report
