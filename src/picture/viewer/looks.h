// How the figures of a page look: the painter's strokes, recorded in each theme. page/replay.js replays them.
//
// A figure is painted at the origin, without its text and at a nominal width, so a model of any size has few looks. The
// page fits a look to a figure's size: each point keeps its distance from the nearest side, or from the middle.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/json/json.h"
#include "picture/layout/geometry.h"
#include "picture/viewer/recording.h"

namespace mxviz::viewer {

// The colours of a cost, from none to the highest.
std::vector<Colour> cost_colours(const Style& style);

using LookId = size_t;

class Looks {
 public:
  // The two styles differ only in their colours.
  Looks(const Style& light, const Style& dark);

  LookId box(const Scene& scene, const Box& box, PlacedBox placed);
  LookId frame(const Scene& scene, const Group& group, PlacedGroup placed, bool is_shaded);
  LookId edge(const Edge& edge);  // a straight sample, with the tip of its arrow at the origin
  LookId label(const Edge& edge, PlacedText placed);
  LookId stub(PlacedText placed);
  LookId stripe(Mark mark);
  LookId panel_heading(const Panel& panel, Size size);  // the panel begins below it
  LookId toggle(const std::string& sign);               // around the origin
  LookId legend_entry(Family family);                   // its one line is the page's to choose

  // The title and the remarks of a scene, as they stand above the graph in other pictures. Sets `bounds`.
  LookId head(const Scene& scene, Rect& bounds);

  Json looks_json() const { return Json::array(looks_); }
  Json strokes_json() const { return strokes_.json(); }

 private:
  using Painting = std::function<void(render::Canvas&, const Style&)>;
  struct Sample {
    Size size;
    std::span<const TextLine> lines;
    bool shows_cost = false;  // it also gets a shade for each colour of a cost
  };
  // The style itself, and then one for each colour of a cost.
  using Shades = std::vector<Style>;

  LookId record(const Sample& sample, const Painting& painting);
  Recording record_in(const Style& style, const Sample& sample, const Painting& painting);
  Json shades_json(const Shades& shades, const Sample& sample, const Painting& painting);

  Shades light_;
  Shades dark_;
  StrokeTable strokes_;
  std::vector<Json> looks_;
  // By their width, their height, whether they show a cost, and their strokes in both themes.
  std::map<std::tuple<double, double, bool, Recording, Recording>, LookId> known_;
};

}  // namespace mxviz::viewer
