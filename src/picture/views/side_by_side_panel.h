// Puts one of the two graphs of a side-by-side picture into the scene.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "picture/views/graph_placer.h"
#include "picture/views/side_by_side_blame.h"

namespace mxviz::views {

class PanelBuilder {
 public:
  struct Options {
    uint8_t side = 0;
    std::string_view scope;      // the prefix that names are shown without
    bool greys_matches = false;  // so that only what differs has colour
    bool show_weights = false;
  };
  PanelBuilder(const Subject& subject, const Blame& blame, Scene& scene, Options options);

  // Each fills this side of a row. The row's number becomes Seat::pair.
  void place_open(std::span<const NodeId> nodes, uint32_t row);  // a box for each node, and a frame around several
  void place_closed(Box box, std::span<const NodeId> nodes, uint32_t row);
  void place_missing(std::string words, uint32_t row);  // a sign that this side has nothing there

  // Adds the outputs and the edges.
  void finish(uint32_t row_count);

 private:
  Box box_for(NodeId id) const;
  void pair_outputs(uint32_t row_count);

  const Subject& subject_;
  const Blame& blame_;
  Scene& scene_;
  Options options_;
  GraphPlacer placer_;

  // Where this panel starts in the scene.
  size_t first_box_;
  size_t first_edge_;
};

}  // namespace mxviz::views
