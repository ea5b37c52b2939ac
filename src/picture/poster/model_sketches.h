// The outlines and insets of one model.
#pragma once

#include "picture/poster/sketch.h"
#include "picture/views/model_view.h"

namespace mxviz::poster {

// No outline has much more than `most_boxes`, unless the coarsest has. Throws Failure when `view` names what is not in
// the model.
Sketches model_sketches(const Analysis& analysis, const views::ModelView& view, const Style& style, size_t most_boxes);

}  // namespace mxviz::poster
