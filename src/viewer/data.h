// The page's data. page/model.js declares the same shapes as types.
#pragma once

#include <cstddef>
#include <vector>

#include "report/json.h"
#include "viewer/page.h"

namespace mxviz::viewer {

// The page numbers the nodes of all subjects in one sequence. This is where each subject's start.
using NodeOffsets = std::vector<size_t>;
NodeOffsets node_offsets(const views::Levels& levels);

report::Json nodes_json(const views::Levels& levels, const NodeOffsets& offsets);
report::Json findings_json(const Content& content, const NodeOffsets& offsets);
report::Json matches_json(const Content& content, const NodeOffsets& offsets);

report::Json levels_json(const views::Levels& levels, const NodeOffsets& offsets, const Style& style);
report::Json metrics_json(const Style& style);
report::Json palette_json(const Style& style);

}  // namespace mxviz::viewer
