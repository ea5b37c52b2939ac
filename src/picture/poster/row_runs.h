// Shortens a picture of two models, where nothing else makes it fit.
#pragma once

#include <cstddef>

#include "picture/scene/scene.h"

namespace mxviz::poster {

// Up to `longest` rows that follow each other become one, with the title of the largest. A row that shows a fault
// stays.
void merge_runs_of_rows(Scene& scene, size_t longest);

}  // namespace mxviz::poster
