// Paints the outline and the insets of a poster.
#pragma once

#include "picture/poster/plan.h"
#include "picture/render/canvas.h"

namespace mxviz::poster {

// In the points of the plan, from its upper left corner.
void paint_plan(render::Canvas& canvas, const Plan& plan, const Style& style);

}  // namespace mxviz::poster
