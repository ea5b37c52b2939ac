// Puts one graph into a scene. The caller places the boxes of the operators; this adds inputs, outputs and edges.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "picture/scene/scene.h"
#include "picture/views/links.h"
#include "picture/views/subject.h"

namespace mxviz::views {

inline constexpr BoxId kNoBox = UINT32_MAX;

class GraphPlacer {
 public:
  struct Options {
    GroupId group = kNoGroup;   // of the inputs and outputs
    bool show_weights = false;  // as boxes, for the operators that have a box to themselves
    bool stacks_ends = false;   // many inputs or outputs of one box become one stack
    bool is_excerpt = false;    // only some operators are placed
  };
  GraphPlacer(const Subject& subject, Scene& scene, Options options);

  // Adds a box that stands for `nodes`. If all are hidden, it adds none and returns kNoBox. Edges pass through the
  // hidden operators that have no box.
  BoxId place(Box box, std::span<const NodeId> nodes);
  BoxId box_of(NodeId id) const { return box_of_[id]; }

  // Call it once, after the last place(). In an excerpt, dashed edges lead to and from boxes that name the nearest
  // operators left out.
  void connect();

 private:
  BoxId next_box() const { return static_cast<BoxId>(scene_.boxes.size()); }
  bool is_placed(NodeId id) const { return box_of_[id] != kNoBox; }
  bool gets_weight_boxes(BoxId box) const { return options_.show_weights && !stands_for_many(scene_.boxes[box]); }
  std::vector<BoxId> reader_boxes(NodeId variable) const;

  BoxId add_box(Box box);
  BoxId add_absent_box(NodeId id, size_t others);
  void add_to_stack(BoxId stack, const std::string& name);
  void add_variable(NodeId id, const std::vector<BoxId>& readers);
  void add_variables();
  void add_outputs();
  void add_surroundings();
  void link_operators();
  void link_inputs(NodeId id, BoxId to);
  bool is_passed_through(NodeId id) const { return !is_placed(id) && subject_.is_hidden(id); }
  void find_origins();
  std::vector<TensorRef> drawn_sources(TensorRef tensor) const;
  void link(TensorRef tensor, BoxId to);
  void link_drawn(TensorRef tensor, BoxId to);
  void finish_edges(size_t first_edge);
  void link_missing(const std::string& name, TensorRef guess, BoxId to);
  void mark_missing(size_t first_edge);

  const Subject& subject_;
  const Graph& graph_;
  Scene& scene_;
  Options options_;
  std::vector<BoxId> box_of_;  // by node
  Links links_;
  std::unordered_map<NodeId, TensorRef> origin_of_;  // the one tensor that a hidden operator passes on, if it is one
  std::set<std::pair<BoxId, BoxId>> changed_on_the_way_;    // by a hidden operator
  std::set<std::pair<TensorRef, BoxId>> ranges_;            // minima and maxima that travel with their tensor to a box
  std::map<BoxId, std::string> missing_names_;              // by the box that stands for a dangling input
  std::set<std::pair<BoxId, std::string>> linked_missing_;  // the readers of those boxes, and the names
};

}  // namespace mxviz::views
