// The forms of `mxviz summary`.
#pragma once

#include <string>

#include "analysis/cost/summary.h"
#include "base/json/json.h"
#include "formats/weights/weights.h"
#include "report/terminal.h"

namespace mxviz::report {

std::string layers_text(const Analysis& analysis, const cost::Summary& summary, const Terminal& terminal);
std::string layers_csv(const Analysis& analysis, const cost::Summary& summary);
Json::Members layers_json(const Analysis& analysis, const cost::Summary& summary);

std::string arrays_text(const weights::Entries& entries, const Terminal& terminal);
std::string arrays_csv(const weights::Entries& entries);
Json arrays_json(const weights::Entries& entries);

}  // namespace mxviz::report
