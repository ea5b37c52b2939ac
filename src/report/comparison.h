// The result of a diff, for people and for programs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/diff.h"
#include "base/json/json.h"
#include "report/terminal.h"

namespace mxviz::report {

// The verdict, then one numbered entry for each kind of fault. An entry gathers the repeats of its fault, and says
// that `full_list` has each: that is how its reader asks for comparison_json().
std::string comparison_text(const diff::Comparison& comparison, const Terminal& terminal, std::string_view full_list);
Json::Members comparison_json(const diff::Comparison& comparison);

std::vector<std::string> node_names(const Graph& graph, const std::vector<NodeId>& ids);  // of one side of a match

}  // namespace mxviz::report
