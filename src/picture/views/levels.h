// A model as scenes within scenes, for a viewer that opens any block in place.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <vector>

#include "picture/scene/scene.h"
#include "picture/views/model_view.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// The inside of one box, with its own blocks closed, or a whole picture.
struct Level {
  Scene scene;  // of a box: group 0 is its frame, and the boxes outside that are ports
  size_t subject = 0;
  bool is_inner = false;
  bool starts_open = false;
  std::map<BoxId, size_t> inside;  // the level of each box that can be opened
  std::map<BoxId, size_t> ports;   // the trunk of the level around that each port continues
};

struct Levels {
  std::deque<Subject> subjects;  // the model, then the bodies of its operators
  std::deque<Level> levels;      // the first is the model; each comes after the one around it
};

// For each edge, the first one that leaves the same box with the same tensor.
std::vector<size_t> trunks_of(const Scene& scene);

// Throws Failure as model_scene() does.
Levels model_levels(const Analysis& analysis, const ModelView& view);

}  // namespace mxviz::views
