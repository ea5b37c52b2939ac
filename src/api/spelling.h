// Turns the mentions of options in findings into the words of the front end.
#pragma once

#include <string>
#include <string_view>

#include "base/diag/finding.h"

namespace mxviz::api {

std::string spelled(std::string_view text);
void spell(Finding& finding);
Findings spelled(Findings findings);

}  // namespace mxviz::api
