// A canvas that keeps its strokes, so that the page can replay them. page/data.js describes their JSON.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/json/json.h"
#include "picture/render/canvas.h"

namespace mxviz::viewer {

struct Stroke {
  enum class Shape : uint8_t { rectangle, curve, polygon, text };
  Shape shape = Shape::rectangle;
  std::vector<double> coordinates;  // x, y, x, y and so on. A rectangle has two corners
  double radius = 0;

  std::string fill;
  std::string outline;
  double outline_width = 0;
  bool dashed = false;

  double font_size = 0;
  bool bold = false;
  bool centred = false;
  std::optional<size_t> line;  // which of the figure's lines a text is
  std::string text;            // if it is none of them

  bool operator==(const Stroke&) const = default;
};

// All strokes of a page, each once.
class StrokeTable {
 public:
  size_t add(Stroke stroke);
  Json json() const;

 private:
  struct Hash {
    size_t operator()(const Stroke& stroke) const;
  };

  std::unordered_map<Stroke, size_t, Hash> indices_;
};

// The strokes of one figure, as indices into the table.
using Recording = std::vector<size_t>;

// Records one figure. Its `lines` are recorded by their numbers, so figures that differ only in them are equal.
class Recorder : public render::Canvas {
 public:
  Recorder(StrokeTable& table, std::span<const TextLine> lines) : table_(table), lines_(lines) {}

  const Recording& recording() const { return recording_; }

  // The page makes its own groups, and has a side panel in place of tooltips.
  void begin_figure(std::string_view /*kind*/, std::string_view /*tooltip*/) override {}
  void end_figure() override {}

  void rectangle(const Rect& rect, render::Corners corners, const render::Paint& paint) override;
  void curve(std::span<const Point> points, const render::Paint& paint) override;
  void polygon(std::span<const Point> points, std::string_view fill) override;
  void text(Point baseline, render::Align align, std::string_view text, const layout::Font& font,
            std::string_view colour) override;

 private:
  void add(Stroke stroke);

  StrokeTable& table_;
  std::span<const TextLine> lines_;
  size_t next_line_ = 0;
  Recording recording_;
};

}  // namespace mxviz::viewer
