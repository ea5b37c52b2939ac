// One of the two graphs of a side-by-side picture, on its way into the scene.
#pragma once

#include <span>
#include <string_view>

#include "picture/views/graph_placer.h"
#include "picture/views/side_by_side_blame.h"

namespace mxviz::views {

class PanelPainter {
 public:
  struct Options {
    uint8_t side = 0;
    std::string_view scope;      // the prefix that names are shown without
    bool greys_matches = false;  // so that only what differs has colour
    bool show_weights = false;
  };
  PanelPainter(const Subject& subject, const Blame& blame, Scene& scene, Options options);

  // Each puts the nodes of a row at the spot `pair`: in boxes of their own with a frame around several, in one box, or
  // as a sign that this side has nothing there.
  void place_open(std::span<const NodeId> nodes, uint32_t pair);
  void place_closed(Box box, std::span<const NodeId> nodes, uint32_t pair);
  void place_missing(std::string words, uint32_t pair);

  // Adds the outputs and the edges. The outputs of the row `pair` are paired in their order, after `rows` others.
  void finish(uint32_t rows);

 private:
  Box box_for(NodeId id) const;
  void flag(Box& box, std::span<const NodeId> nodes) const;
  void pair_outputs(uint32_t rows);
  void note_outputs(NodeId producer, Box& box) const;
  void cut_dangling_inputs();

  const Subject& subject_;
  const Blame& blame_;
  Scene& scene_;
  Options options_;
  GraphPlacer placer_;
  size_t first_box_, first_edge_;
};

}  // namespace mxviz::views
