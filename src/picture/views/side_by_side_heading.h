// The text above a side-by-side picture.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/diff/result.h"
#include "picture/scene/scene.h"
#include "picture/views/side_by_side.h"
#include "picture/views/side_by_side_rows.h"

namespace mxviz::views {

inline constexpr size_t kMostListedFindings = 12;

std::string headline_of(const diff::Result& result);

// One line for each number that the findings have.
std::vector<Remark> remarks_on(const diff::Result& result);

// The format and the file of each side.
std::vector<Panel> panels_for(const Graphs& graphs, const SideBySideView& view);

}  // namespace mxviz::views
