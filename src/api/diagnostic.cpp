#include "api/bridge.h"
#include "report/findings.h"

namespace mxviz {
namespace {

std::string whole_text(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += diagnostic.text;
  return text;
}

Diagnostic::Level level_of(Severity severity) {
  if (severity == Severity::error) return Diagnostic::Level::error;
  return severity == Severity::warning ? Diagnostic::Level::warning : Diagnostic::Level::note;
}

}  // namespace

Error::Error(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(whole_text(diagnostics)), diagnostics_(std::move(diagnostics)) {}

std::vector<Diagnostic> to_diagnostics(const Findings& findings) {
  std::vector<Diagnostic> diagnostics;
  diagnostics.reserve(findings.size());
  for (const Finding& finding : findings) {
    diagnostics.push_back({.level = level_of(finding.severity),
                           .code = finding.code,
                           .message = finding.message,
                           .help = finding.help,
                           .nodes = finding.nodes,
                           .other_nodes = finding.other_nodes,
                           .text = report::findings_text({finding}, {})});
  }
  return diagnostics;
}

}  // namespace mxviz
