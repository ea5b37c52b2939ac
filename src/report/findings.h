#pragma once

#include <string>

#include "base/diag/finding.h"
#include "base/json/json.h"
#include "report/terminal.h"

namespace mxviz::report {

// As a compiler prints them. Of many with one code, the first few are shown and the rest counted, unless `all`.
std::string findings_text(const Findings& findings, const Terminal& terminal, bool all = false);
Json::Members finding_members(const Finding& finding);
Json findings_json(const Findings& findings);
std::string tally(const Findings& findings);  // "2 errors, 1 warning"; empty when there are only notes

}  // namespace mxviz::report
