// Which edges of a side-by-side picture get the colour of a finding.
#pragma once

#include <array>

#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// Marks the edges that leave a marked row, where its two sides give tensors of different shapes or dtypes.
// What is not known differs from nothing.
void mark_unlike_results(const std::array<Subject, 2>& subjects, Scene& scene);

}  // namespace mxviz::views
