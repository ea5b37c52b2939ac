// The steps of making the level inside a box, for one model and for two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "picture/views/levels.h"

namespace mxviz::views {

inline constexpr GroupId kFrame = 0;  // of every inner level

// Adds an empty level as the inside of a box, and returns its index.
size_t add_level_inside(Levels& all, Level& around, BoxId owner, size_t subject, bool starts_open);

// By box: the tensors on the edges that leave it.
std::vector<std::vector<TensorRef>> leaving_tensors(const Scene& scene);

// Adds the two outside boxes and the edges to a level whose boxes have their nodes.
void connect_block(const Subject& subject, Scene& scene, std::vector<TensorRef> leaving);

}  // namespace mxviz::views
