#include "picture/poster/diagram.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "picture/poster/cuts.h"
#include "picture/poster/strip.h"
#include "picture/render/paint.h"

namespace mxviz::poster {
namespace {

constexpr size_t kFewestRanksInStrip = 3;
constexpr double kWidestEvenBox = 11;    // in ems; a wider one does not widen the others
constexpr double kTallestEvenBox = 5.6;  // the same for the height

// Between two strips.
constexpr double kNarrowestGutter = 20;
constexpr double kGutterPerWire = 6;
constexpr size_t kMostGutterWires = 8;

// One word, such as "Add", stays small.
bool is_evened(const Chart& chart, BoxId id) {
  const Box& box = chart.scene.boxes[id];
  return box.kind == Box::Kind::block || (box.kind == Box::Kind::op && chart.boxes[id].lines.size() > 1);
}

// Gives the boxes with operators the largest `side` that any has, up to `limit`.
void even_out(const Chart& chart, std::vector<PlacedBox>& boxes, double Rect::* side, double limit) {
  double common = 0;
  for (BoxId id = 0; id < boxes.size(); ++id) {
    const double length = boxes[id].rect.*side;
    if (is_evened(chart, id) && length <= limit) common = std::max(common, length);
  }
  for (BoxId id = 0; id < boxes.size(); ++id) {
    if (is_evened(chart, id)) boxes[id].rect.*side = std::max(boxes[id].rect.*side, common);
  }
}

// A row of equally tall boxes, or a column of equally wide ones, is calmer to read.
std::vector<PlacedBox> sized_for(const Chart& chart, Direction direction, const Style& style) {
  std::vector<PlacedBox> boxes(chart.boxes.size());
  for (size_t id = 0; id < boxes.size(); ++id) boxes[id].rect = chart.boxes[id].rect;
  if (direction == Direction::right) {
    even_out(chart, boxes, &Rect::height, kTallestEvenBox * style.font_size);
  } else {
    even_out(chart, boxes, &Rect::width, kWidestEvenBox * style.font_size);
  }
  return boxes;
}

// Takes the points of a strip to the diagram.
struct StripPlace {
  Point corner;
  Size size;
  bool is_row = false;
  bool is_reversed = false;

  Point operator()(Point point) const {
    if (is_reversed && is_row) point.x = size.width - point.x;
    if (is_reversed && !is_row) point.y = size.height - point.y;
    return {corner.x + point.x, corner.y + point.y};
  }

  Rect operator()(const Rect& rect) const {
    const Point centre = (*this)(rect.centre());
    return {centre.x - rect.width / 2, centre.y - rect.height / 2, rect.width, rect.height};
  }

  Point way() const {
    const double step = is_reversed ? -1 : 1;
    return is_row ? Point{step, 0} : Point{0, step};
  }
};

// Puts strips next to each other.
class StripJoiner {
 public:
  StripJoiner(const Scene& scene, std::vector<Strip> strips, const std::vector<size_t>& strip_of_box)
      : scene_(scene),
        strips_(std::move(strips)),
        is_row_(strips_.front().scene.direction == Direction::right),
        wires_after_(strips_.size()) {
    for (const Edge& edge : scene.edges) {
      for (size_t strip = strip_of_box[edge.from]; strip < strip_of_box[edge.to]; ++strip) ++wires_after_[strip];
      const bool passes_strips = strip_of_box[edge.to] > strip_of_box[edge.from] + 1;
      if (passes_strips) diagram_.passed_strips += strip_of_box[edge.to] - strip_of_box[edge.from] - 1;
    }
    for (const Strip& strip : strips_) longest_ = std::max(longest_, length_of(strip));
  }

  Diagram join() && {
    diagram_.direction = strips_.front().scene.direction;
    diagram_.strips = strips_.size();
    diagram_.boxes.resize(scene_.boxes.size());
    diagram_.ways.resize(scene_.boxes.size());
    diagram_.groups.resize(scene_.groups.size());
    diagram_.wires.resize(scene_.edges.size());

    const bool winds = is_winding();
    double across = 0;
    double turn = 0;  // where the strip before has ended
    for (size_t index = 0; index < strips_.size(); ++index) {
      const Strip& strip = strips_[index];
      const bool is_reversed = winds && index % 2 == 1;
      const double length = length_of(strip);
      const double along = std::clamp(is_reversed ? turn - length : turn, 0.0, longest_ - length);
      if (winds) turn = is_reversed ? along : along + length;
      if (index > 0) across += gutter_after(index - 1);

      const Size size = strip.geometry.size;
      add(strip, {point_at(along, across), size, is_row_, is_reversed});
      across += is_row_ ? size.height : size.width;
    }
    diagram_.size = is_row_ ? Size{longest_, across} : Size{across, longest_};
    return std::move(diagram_);
  }

 private:
  Point point_at(double along, double across) const { return is_row_ ? Point{along, across} : Point{across, along}; }

  double length_of(const Strip& strip) const {
    return is_row_ ? strip.geometry.size.width : strip.geometry.size.height;
  }

  // Whether every second strip runs backwards. That keeps the wires between strips short, and gives a U-Net its U.
  // Columns that single wires join read better all downwards, and so do two models side by side.
  bool is_winding() const {
    if (!scene_.panels.empty()) return is_row_;
    return is_row_ || std::ranges::max(wires_after_) > 1;
  }

  double gutter_after(size_t strip) const {
    return kNarrowestGutter + kGutterPerWire * static_cast<double>(std::min(wires_after_[strip], kMostGutterWires));
  }

  void add(const Strip& strip, const StripPlace& place) {
    const Geometry& geometry = strip.geometry;
    for (size_t index = 0; index < strip.box_ids.size(); ++index) {
      diagram_.boxes[strip.box_ids[index]] = place(geometry.boxes[index].rect);
      diagram_.ways[strip.box_ids[index]] = place.way();
    }
    for (GroupId id = 0; id < geometry.groups.size(); ++id) {
      if (geometry.groups[id].rect.width > 0) diagram_.groups[id] = place(geometry.groups[id].rect);
    }
    for (size_t index = 0; index < strip.edge_ids.size(); ++index) {
      const std::vector<Curve>& curves = geometry.edges[index].curves;
      if (curves.size() > 1) continue;  // stubs interrupt it, so it is routed like a wire between strips
      for (const Point point : curves.front()) diagram_.wires[strip.edge_ids[index]].push_back(place(point));
    }

    for (size_t panel = 0; panel < geometry.panels.size(); ++panel) {
      diagram_.headings.push_back({static_cast<uint8_t>(panel), place(geometry.panels[panel])});
    }
    for (const render::Stripe& stripe : render::stripes_of(strip.scene, geometry)) {
      diagram_.stripes.push_back({place(stripe.rect), stripe.mark});
    }
  }

  const Scene& scene_;
  std::vector<Strip> strips_;
  bool is_row_;
  std::vector<size_t> wires_after_;  // by strip: those that cross the gutter after it
  double longest_ = 0;
  Diagram diagram_;
};

void add_diagrams(const Chart& chart, Direction direction, const Style& style, size_t most_strips,
                  std::vector<Diagram>& diagrams) {
  const Scene& scene = chart.scene;
  const std::vector<PlacedBox> sized = sized_for(chart, direction, style);
  const auto cut_into = [&](const std::vector<size_t>& strip_of_box, size_t count) {
    std::vector<std::vector<BoxId>> members(count);
    for (BoxId id = 0; id < strip_of_box.size(); ++id) members[strip_of_box[id]].push_back(id);
    std::vector<Strip> strips;
    strips.reserve(count);
    for (std::vector<BoxId>& ids : members) strips.push_back(strip_of(scene, sized, std::move(ids), direction, style));
    return strips;
  };

  const std::vector<size_t> all_in_one(scene.boxes.size());
  std::vector<Strip> whole = cut_into(all_in_one, 1);
  const Cutter cutter(whole.front().scene, whole.front().geometry);
  diagrams.push_back(StripJoiner(scene, std::move(whole), all_in_one).join());

  for (size_t count = 2; count <= std::min(most_strips, cutter.ranks() / kFewestRanksInStrip); ++count) {
    const std::vector<size_t> strip_of_box = cutter.strip_of_boxes(count);
    diagrams.push_back(StripJoiner(scene, cut_into(strip_of_box, count), strip_of_box).join());
  }
}

}  // namespace

size_t Diagram::loose_wires() const { return std::ranges::count_if(wires, &Curve::empty); }

std::vector<Diagram> diagrams_of(const Chart& chart, const Style& style, size_t most_strips) {
  std::vector<Diagram> diagrams;
  if (chart.boxes.empty()) return diagrams;
  for (const Direction direction : {Direction::down, Direction::right}) {
    add_diagrams(chart, direction, style, most_strips, diagrams);
  }
  return diagrams;
}

}  // namespace mxviz::poster
