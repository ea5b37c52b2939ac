// Scenes for the tests of layout and rendering.
#pragma once

#include <random>
#include <string>

#include "picture/scene/scene.h"

namespace mxviz {

inline BoxId add_box(Scene& scene, const std::string& name, GroupId group = kNoGroup) {
  scene.boxes.push_back(
      {.family = Family::layer, .title = "Convolution", .name = name, .tooltip = name, .group = group});
  return static_cast<BoxId>(scene.boxes.size() - 1);
}

inline void connect(Scene& scene, BoxId from, BoxId to, uint32_t output = 0) {
  scene.edges.push_back(
      {.from = from, .to = to, .output = output, .name = scene.boxes[from].name + "_output", .label = "1×64×56×56"});
}

inline Scene chain(size_t length) {
  Scene scene;
  for (BoxId id = 0; id < length; ++id) {
    add_box(scene, "conv" + std::to_string(id));
    if (id > 0) connect(scene, id - 1, id);
  }
  return scene;
}

// Anything that a scene may hold: boxes of all sizes, several outputs, nested groups that need not be convex, far
// edges, and now and then a cycle.
inline Scene random_scene(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](size_t bound) { return static_cast<uint32_t>(random() % bound); };
  Scene scene;
  scene.direction = static_cast<Direction>(seed % 3);
  for (size_t count = below(6); scene.groups.size() < count;) {
    const GroupId parent = scene.groups.empty() || below(2) == 0 ? kNoGroup : below(scene.groups.size());
    scene.groups.push_back(
        {.title = std::string(1 + below(30), 'g'), .detail = "frame", .count = 1 + below(2), .parent = parent});
  }
  GroupId group = kNoGroup;
  const size_t size = seed % 10 == 0 ? 260 : 1 + below(40);
  for (BoxId id = 0; id < size; ++id) {
    if (below(5) == 0) group = scene.groups.empty() || below(2) == 0 ? kNoGroup : below(scene.groups.size());
    add_box(scene, std::string(below(40), 'n'), group);
    scene.boxes.back().kind = static_cast<Box::Kind>(below(6));
    scene.boxes.back().notes.resize(below(3), "weight 64×3×7×7");
    scene.boxes.back().count = 1 + below(2);
    for (size_t inputs = id == 0 ? 0 : below(4); inputs > 0; --inputs) {
      connect(scene, id - 1 - below(below(8) == 0 ? id : std::min(id, 3U)), id, below(6) / 4);
      scene.edges.back().label.append(below(20), '8');
    }
    if (below(50) == 0) connect(scene, id, below(id + 1));
  }
  return scene;
}

}  // namespace mxviz
