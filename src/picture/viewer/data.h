// The page's data. page/model.js declares the same shapes as types.
#pragma once

#include <cstddef>
#include <vector>

#include "base/json/json.h"
#include "picture/viewer/page.h"

namespace mxviz::viewer {

// The page numbers the nodes of all subjects in one sequence. This is where each subject's start.
using NodeOffsets = std::vector<size_t>;
NodeOffsets node_offsets(const views::Levels& levels);

Json nodes_json(const views::Levels& levels, const NodeOffsets& offsets);
Json findings_json(const Content& content, const NodeOffsets& offsets);
Json matches_json(const Content& content, const NodeOffsets& offsets);

Json levels_json(const views::Levels& levels, const NodeOffsets& offsets, const Style& style);
Json metrics_json(const Style& style);
Json palette_json(const Style& style);

}  // namespace mxviz::viewer
