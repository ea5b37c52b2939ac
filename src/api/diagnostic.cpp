#include "mxviz/diagnostic.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "api/bridge.h"
#include "api/spelling.h"
#include "base/diag/mention.h"
#include "report/findings.h"

namespace mxviz::api {
namespace {

Diagnostic::Level level_of(Severity severity) {
  if (severity == Severity::error) return Diagnostic::Level::error;
  return severity == Severity::warning ? Diagnostic::Level::warning : Diagnostic::Level::note;
}

Severity severity_of(Diagnostic::Level level) {
  if (level == Diagnostic::Level::error) return Severity::error;
  return level == Diagnostic::Level::warning ? Severity::warning : Severity::note;
}

std::vector<Mention> mentions_in(std::string_view text) {
  std::vector<Mention> mentions;
  replace_mentions(text, [&](const Mention& found) {
    mentions.push_back(found);
    return std::string();
  });
  return mentions;
}

void add_fixes(std::string_view text, std::vector<Setting>& fixes) {
  for (const Mention& found : mentions_in(text)) {
    if (found.value) fixes.push_back({.option = found.option, .value = *found.value});
  }
}

std::optional<Diagnostic::Place> public_place(const Place& place) {
  if (!place.excerpt) return std::nullopt;
  const Excerpt& excerpt = *place.excerpt;
  const std::vector<Mention> options = mentions_in(excerpt.source);
  return Diagnostic::Place{.source = spelled(excerpt.source),
                           .option = options.empty() ? "" : options.front().option,
                           .line = excerpt.line,
                           .column = excerpt.column,
                           .text = excerpt.text,
                           .mark_begin = excerpt.mark_begin,
                           .mark_end = excerpt.mark_end};
}

Place internal_place(const std::optional<Diagnostic::Place>& place) {
  if (!place) return {};
  return {.excerpt = Excerpt{.source = place->source,
                             .line = place->line,
                             .column = place->column,
                             .text = place->text,
                             .mark_begin = place->mark_begin,
                             .mark_end = place->mark_end}};
}

Finding to_finding(const Diagnostic& diagnostic) {
  Finding finding{.severity = severity_of(diagnostic.level),
                  .code = diagnostic.code,
                  .message = diagnostic.message,
                  .help = diagnostic.help,
                  .place = internal_place(diagnostic.place),
                  .nodes = diagnostic.nodes,
                  .other_nodes = diagnostic.other_nodes};
  for (const Diagnostic::Note& note : diagnostic.notes) {
    finding.notes.push_back({.message = note.message, .place = internal_place(note.place)});
  }
  return finding;
}

std::string whole_text(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += diagnostic.text;
  return text;
}

}  // namespace

Diagnostic to_diagnostic(const Finding& finding) {
  Diagnostic diagnostic{.level = level_of(finding.severity),
                        .code = finding.code,
                        .message = spelled(finding.message),
                        .help = spelled(finding.help),
                        .nodes = finding.nodes,
                        .other_nodes = finding.other_nodes,
                        .place = public_place(finding.place)};
  add_fixes(finding.help, diagnostic.fixes);
  for (const Note& note : finding.notes) {
    diagnostic.notes.push_back({.message = spelled(note.message), .place = public_place(note.place)});
    add_fixes(note.message, diagnostic.fixes);
  }
  diagnostic.text = report::findings_text({to_finding(diagnostic)}, {});
  return diagnostic;
}

std::vector<Diagnostic> to_diagnostics(const Findings& findings) {
  std::vector<Diagnostic> diagnostics(findings.size());
  std::ranges::transform(findings, diagnostics.begin(), to_diagnostic);
  return diagnostics;
}

Findings to_findings(const std::vector<Diagnostic>& diagnostics) {
  Findings findings(diagnostics.size());
  std::ranges::transform(diagnostics, findings.begin(), to_finding);
  return findings;
}

std::string json_document(Json::Members members, const Findings& findings) {
  members.emplace_back("findings", report::findings_json(spelled(findings)));
  return Json::document(members);
}

}  // namespace mxviz::api

namespace mxviz::inline v1 {

Error::Error(std::vector<Diagnostic> diagnostics, Kind kind)
    : std::runtime_error(api::whole_text(diagnostics)), diagnostics_(std::move(diagnostics)), kind_(kind) {}

bool has_errors(const std::vector<Diagnostic>& diagnostics) {
  return std::ranges::count(diagnostics, Diagnostic::Level::error, &Diagnostic::level) > 0;
}

std::string to_text(const std::vector<Diagnostic>& diagnostics, const Terminal& terminal, Repeats repeats) {
  return report::findings_text(api::to_findings(diagnostics), api::to_report(terminal), repeats == Repeats::listed);
}

std::string to_json(const std::vector<Diagnostic>& diagnostics) {
  return api::json_document({}, api::to_findings(diagnostics));
}

}  // namespace mxviz::inline v1
