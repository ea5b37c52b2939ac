#pragma once

#include <string>
#include <string_view>

#include "base/diag/finding.h"

namespace mxviz {

// The line of `text` that holds the bytes [begin, end), cut to a window around them when it is long.
Excerpt excerpt_at(std::string_view text, size_t begin, size_t end, const std::string& source);

// Gives every place that has only a JSON pointer its excerpt, in one pass over the valid JSON `text`. A pointer to
// something absent, such as a missing attribute, gets the nearest value above it; an object is shown by its "name".
void locate(Findings& findings, std::string_view text, const std::string& source);

}  // namespace mxviz
