#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "picture/scene/scene.h"
#include "picture/views/links.h"
#include "picture/views/subject.h"

namespace mxviz::views {

inline constexpr BoxId kNoBox = UINT32_MAX;

// One graph on its way into a scene. The caller places the operators; their inputs, outputs and edges follow.
class GraphPlacer {
 public:
  struct Options {
    GroupId group = kNoGroup;   // of the inputs and outputs
    bool show_weights = false;  // as boxes, for the operators that have a box to themselves
    bool stacks_ends = false;   // many inputs or outputs of one box become one
    bool is_excerpt = false;    // only some operators are placed
  };
  GraphPlacer(const Subject& subject, Scene& scene, Options options);

  BoxId place(Box box, std::span<const NodeId> nodes);
  BoxId box_of(NodeId id) const { return box_of_[id]; }

  // In an excerpt, dashed edges lead to and from boxes that name the nearest operators left out.
  void connect();

 private:
  BoxId add(Box box);
  bool is_block(BoxId box) const { return stands_for_many(scene_.boxes[box]); }
  void add_variables();
  void add_outputs();
  void add_surroundings();
  void stack_onto(BoxId box, const std::string& name);
  void link(TensorRef tensor, BoxId to);

  const Subject& subject_;
  const Graph& graph_;
  Scene& scene_;
  Options options_;
  std::vector<BoxId> box_of_;
  Links links_;
};

}  // namespace mxviz::views
