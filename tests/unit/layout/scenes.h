// Scenes for the tests of layout and rendering.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <utility>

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
class RandomSceneMaker {
 public:
  explicit RandomSceneMaker(unsigned seed) : seed_(seed), random_(seed) {}

  Scene run() {
    scene_.direction = static_cast<Direction>(seed_ % 3);
    const uint32_t group_count = below(6);
    while (scene_.groups.size() < group_count) add_group();

    const bool is_large = seed_ % 10 == 0;  // enough for long edges to become stubs
    const uint32_t box_count = is_large ? 260 : 1 + below(40);
    GroupId group = kNoGroup;
    for (BoxId id = 0; id < box_count; ++id) {
      if (one_in(5)) group = any_group_or_none();
      add_random_box(group);
      if (id > 0) add_inputs(id);

      const bool leads_back = one_in(50);
      if (leads_back) connect(scene_, id, below(id + 1));
    }
    return std::move(scene_);
  }

 private:
  uint32_t below(size_t bound) { return static_cast<uint32_t>(random_() % bound); }
  bool one_in(size_t count) { return below(count) == 0; }

  GroupId any_group_or_none() {
    if (scene_.groups.empty()) return kNoGroup;
    return one_in(2) ? kNoGroup : below(scene_.groups.size());
  }

  void add_group() {
    Group group{.detail = "frame", .parent = any_group_or_none()};
    group.title.assign(1 + below(30), 'g');
    group.count = 1 + below(2);
    scene_.groups.push_back(group);
  }

  void add_random_box(GroupId group) {
    const BoxId id = add_box(scene_, std::string(below(40), 'n'), group);
    Box& box = scene_.boxes[id];
    box.kind = static_cast<Box::Kind>(below(6));
    box.notes.resize(below(3), "weight 64×3×7×7");
    box.count = 1 + below(2);
  }

  // Most come from the first output of one of the last three boxes.
  void add_inputs(BoxId id) {
    const uint32_t count = below(4);
    for (uint32_t input = 0; input < count; ++input) {
      const uint32_t reach = one_in(8) ? id : std::min(id, 3U);
      const BoxId from = id - 1 - below(reach);
      const uint32_t output = one_in(3) ? 1 : 0;
      connect(scene_, from, id, output);
      scene_.edges.back().label.append(below(20), '8');
    }
  }

  unsigned seed_;
  std::mt19937 random_;
  Scene scene_;
};

inline Scene random_scene(unsigned seed) { return RandomSceneMaker(seed).run(); }

}  // namespace mxviz
