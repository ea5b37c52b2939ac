// Parts of a page as graphs for Graphviz to render: the strokes travel as xdot, in the `_background` attribute.
#pragma once

#include <vector>

#include "picture/layout/graphviz.h"
#include "picture/render/page.h"

namespace mxviz::render {

// A page cut up along lines that include its borders. Throws Failure for more sheets or strokes than can be drawn.
class Sheets {
 public:
  Sheets(const Page& page, std::vector<double> xs, std::vector<double> ys);

  // Sheets come row by row. A blank one holds no stroke.
  size_t size() const { return sheets_.size(); }
  bool is_blank(size_t sheet) const { return sheets_[sheet].strokes.empty() && sheets_[sheet].boxes.empty(); }
  Rect window(size_t sheet) const;
  layout::GraphvizGraph graph(size_t sheet) const;

 private:
  class Recorder;
  struct Sheet {
    std::string strokes;
    std::vector<BoxId> boxes;
  };

  template <class Visit>
  void for_each_sheet_under(const Rect& rect, Visit visit);

  const Page& page_;
  std::vector<double> xs_, ys_;
  std::vector<Sheet> sheets_;
  size_t stroke_count_ = 0;
};

}  // namespace mxviz::render
