// The whole picture: the graph, with its title and remarks above and its legend below.
#pragma once

#include <string>
#include <string_view>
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
    const Remark* remark = nullptr;  // none for the title
    bool is_first = false;           // of its title or remark
  };
  struct LegendEntry {
    Point corner;
    Colour colour;
    std::string text;
  };

  // Returns where the next text would begin.
  double add_head_text(std::string_view text, const Font& font, const Remark* remark, Point corner, double width);
  // Returns the top of the title and the remarks.
  double place_head(double left, double width, double bottom);
  void gather_legend();
  // Returns the bottom of the legend.
  double place_legend(double left, double width, double top);

  void paint_head_line(Canvas& canvas, const HeadLine& line) const;

  std::vector<HeadLine> head_;
  std::vector<LegendEntry> legend_;
};

}  // namespace mxviz::render
