// Each level laid out on its own, for the page. The page stretches a level to make room for those that are open in it.
#pragma once

#include "base/json/json.h"
#include "picture/viewer/looks.h"
#include "picture/viewer/numbering.h"
#include "picture/views/levels.h"

namespace mxviz::viewer {

// Adds the looks of their figures to `looks`.
Json levels_json(const views::Levels& levels, const Numberings& numberings, const Style& style, Looks& looks);

Json rect_json(const Rect& rect);

}  // namespace mxviz::viewer
