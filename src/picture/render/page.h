// The whole picture: the graph, with its title and remarks above and its legend below.
#pragma once

#include <vector>

#include "picture/render/canvas.h"

namespace mxviz::render {

class Page {
 public:
  Page(const Scene& scene, const Style& style);

  // Leaves out the boxes when the scene has node attributes: those are Graphviz's to draw.
  void paint(Canvas& canvas) const;

  const Scene& scene;
  const Style& style;
  Geometry geometry;
  Rect bounds;  // in the coordinates of the graph

 private:
  struct HeadLine {
    Point corner;
    std::string text;
    Font font;
    const Remark* remark = nullptr;
    bool opens_remark = false;
  };
  struct LegendEntry {
    Point corner;
    Colour colour;
    std::string text;
  };

  double set_head(double left, double width, double bottom);
  double set_legend(double left, double width, double top);
  void paint_panels(Canvas& canvas) const;

  std::vector<HeadLine> head_;
  std::vector<LegendEntry> legend_;
};

}  // namespace mxviz::render
