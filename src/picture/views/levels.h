// A model as scenes within scenes, for a viewer that opens any block in place.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>

#include "picture/scene/scene.h"
#include "picture/views/model_view.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// A whole picture, or the inside of one box, with its own blocks closed.
//
// Inside a box, group 0 of the scene is the frame. A block's scene ends with two boxes outside that frame, which are
// not drawn: all that enters the block comes from the first, and all that leaves it goes to the second. Which edge of
// the level around continues an edge of this one follows from their tensors.
struct Level {
  Scene scene;
  size_t subject = 0;
  size_t depth = 0;  // how many boxes it is inside
  bool starts_open = false;
  std::map<BoxId, size_t> inside;  // the level of each box that can be opened
  std::optional<size_t> twin;      // with two models: the inside of the same block on the other side

  bool is_inner() const { return depth > 0; }
  bool is_drawn(BoxId box) const { return !is_inner() || scene.boxes[box].group != kNoGroup; }
};

struct Levels {
  std::deque<Subject> subjects;  // the model, then the bodies of its operators; or two models
  std::deque<Level> levels;      // the first is the model; each comes after the one around it
};

// Throws Failure as model_scene() does.
Levels model_levels(const Analysis& analysis, const ModelView& view);

}  // namespace mxviz::views
