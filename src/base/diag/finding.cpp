#include "base/diag/finding.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace mxviz {

std::string_view name_of(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

bool has_errors(const Findings& findings) {
  return std::ranges::any_of(findings, [](const Finding& finding) { return finding.severity == Severity::error; });
}

void append(Findings& findings, Findings more) { std::ranges::move(more, std::back_inserter(findings)); }

Failure::Failure(Kind kind, Findings findings) : kind(kind), findings(std::move(findings)) {}

Failure::Failure(Kind kind, Finding finding) : Failure(kind, Findings{std::move(finding)}) {}

const char* Failure::what() const noexcept { return findings.front().message.c_str(); }

Fault::Fault(std::string code, std::string message, std::string help)
    : finding{.code = std::move(code), .message = std::move(message), .help = std::move(help)} {}

}  // namespace mxviz
