#include "picture/layout/arrangement.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "picture/layout/measure.h"

namespace mxviz::layout {
namespace {

constexpr double kCornerClearance = 12;         // no arrow lands nearer than this to the corner of a box
constexpr uint32_t kWeightImportance = 1;       // less than a box, so the main path starts at the data
constexpr uint32_t kGateImportance = 1U << 30;  // the main path of a frame leads through its gates

// "to conv9", and "and 2 more" if there are other readers.
std::vector<std::string> stub_lines(std::string first, size_t far_end_count) {
  std::vector<std::string> lines{std::move(first)};
  if (far_end_count > 1) lines.push_back(fmt::format("and {} more", far_end_count - 1));
  return lines;
}

std::vector<std::string> departure_lines(const Scene& scene, const std::vector<uint32_t>& edges) {
  std::set<BoxId> readers;
  for (const uint32_t edge : edges) readers.insert(scene.edges[edge].to);

  const Edge& first = scene.edges[edges.front()];
  return stub_lines("to " + scene.boxes[first.to].shown_name(), readers.size());
}

std::vector<std::string> arrival_lines(const Scene& scene, const std::vector<uint32_t>& edges) {
  std::set<std::pair<BoxId, uint32_t>> tensors;
  for (const uint32_t edge : edges) tensors.emplace(scene.edges[edge].from, scene.edges[edge].output);

  const Edge& first = scene.edges[edges.front()];
  const std::string& name = first.name.empty() ? scene.boxes[first.from].shown_name() : first.name;
  return stub_lines("from " + name, tensors.size());
}

// 1 if a gate and its wire are on opposite sides of the frame's axis, -1 if on the same side, and 0 if either is on it.
int vote_for_mirroring(double gate_offset, double wire_offset) {
  const double product = gate_offset * wire_offset;
  if (product == 0) return 0;
  return product < 0 ? 1 : -1;
}

// For each piece, how many more of its gates face away from their wires than towards them.
std::vector<int> votes_for_mirroring(const Placement& placement) {
  std::vector<int> votes(placement.footprints.size());
  for (const Route& route : placement.routes) {
    // A bend has two points, so the third point from an end shows where the wire goes.
    const size_t last = route.points.size() - 1;
    const size_t past_bend = std::min<size_t>(2, last);
    const double after_start = route.points[past_bend].x - placement.footprints[route.from].at.x;
    const double before_end = route.points[last - past_bend].x - placement.footprints[route.to].at.x;

    votes[route.from] += vote_for_mirroring(route.from_offset, after_start);
    votes[route.to] += vote_for_mirroring(route.to_offset, before_end);
  }
  return votes;
}

class Arranger {
 public:
  Arranger(const Scene& scene, const Style& style, const std::vector<Area>& areas, Geometry& geometry)
      : scene_(scene), style_(style), areas_(areas), geometry_(geometry), placed_(areas.size()) {}

  std::vector<PlacedArea> run() {
    geometry_.groups.resize(scene_.groups.size());

    // An area comes after the one around it, which needs its size. So they are taken from the last.
    for (size_t end = areas_.size(); end > 0; --end) {
      const auto area = static_cast<uint32_t>(end - 1);
      if (areas_[area].pieces.empty()) continue;
      arrange_area(areas_[area], placed_[area]);
      if (area == kOutermostArea) continue;

      const GroupId group = group_around(area);
      geometry_.groups[group].caption = measure_caption(scene_.groups[group], style_);
      fit_frame(group);
    }
    return std::move(placed_);
  }

 private:
  void arrange_area(const Area& area, PlacedArea& placed) {
    placed.first_label = geometry_.labels.size();
    placed.first_stub = geometry_.stubs.size();

    Placement& placement = placed.placement;
    placement.rows = area.rows;
    for (const Piece& piece : area.pieces) {
      Footprint footprint = measure_piece(area, piece);
      footprint.spot = piece.spot;
      if (piece.labelled_edge != kNone) add_label(piece.labelled_edge, footprint);
      placement.footprints.push_back(footprint);
    }

    route_and_place(area, placement);
    const bool has_mirrored = mirror_frames(area, placement);
    if (has_mirrored) route_and_place(area, placement);
  }

  Footprint measure_piece(const Area& area, const Piece& piece) {
    switch (piece.kind) {
      case Piece::Kind::box:
        return box_footprint(piece.index);
      case Piece::Kind::group:
        return placed_[area_inside(piece.index)].frame.footprint;
      case Piece::Kind::departure:
      case Piece::Kind::arrival:
        return add_stub(piece.kind, area.stub_edges[piece.index]);
      case Piece::Kind::entry:
      case Piece::Kind::exit:
        return {.importance = kGateImportance};
      case Piece::Kind::tag:
        break;  // it takes only the room of its label
    }
    return {};
  }

  Footprint footprint_of(const Rect& rect) const {
    const Size size = upright_size(rect, scene_.direction);
    return {.left = size.width / 2, .right = size.width / 2, .length = size.height, .tail = kShortestTail};
  }

  Footprint box_footprint(BoxId box) const {
    const Box::Kind kind = scene_.boxes[box].kind;
    Footprint footprint = footprint_of(geometry_.boxes[box].rect);
    footprint.hangs = kind == Box::Kind::weight || kind == Box::Kind::input;
    footprint.importance = kind == Box::Kind::weight ? kWeightImportance : kBoxImportance;

    // The only point that every one of Graphviz's shapes has on its border is the middle.
    const bool is_shaped_by_graphviz = !scene_.node_attributes.empty();
    if (!is_shaped_by_graphviz) footprint.landing = std::max(0.0, footprint.left - kCornerClearance);
    return footprint;
  }

  Footprint add_stub(Piece::Kind kind, const std::vector<uint32_t>& edges) {
    const bool is_arrival = kind == Piece::Kind::arrival;
    const std::vector<std::string> lines = is_arrival ? arrival_lines(scene_, edges) : departure_lines(scene_, edges);
    geometry_.stubs.push_back({measure_stub(lines, style_), edges});

    Footprint footprint = footprint_of(geometry_.stubs.back().rect);
    footprint.hangs = is_arrival;
    return footprint;
  }

  // The label stands beside the tail of its owner. What will be above a wire that runs right is left of it for now.
  void add_label(uint32_t edge, Footprint& owner) {
    geometry_.labels.push_back({measure_label(scene_.edges[edge], style_), edge});
    const Size size = upright_size(geometry_.labels.back().rect, scene_.direction);

    double& side = scene_.direction == Direction::right ? owner.left : owner.right;
    side = std::max(side, kLabelMargin + size.width);
    owner.tail = size.height + kLabelMargin;
  }

  // From the axis of a piece to the gate on its frame, or 0 without a gate.
  double gate_offset(const Piece& piece, uint32_t gate) const {
    if (gate == kNone) return 0;
    return placed_[area_inside(piece.index)].placement.footprints[gate].at.x;
  }

  void route_and_place(const Area& area, Placement& placement) const {
    placement.routes.clear();
    for (const Wire& wire : area.wires) {
      placement.routes.push_back({.from = wire.from,
                                  .to = wire.to,
                                  .outlet = wire.outlet,
                                  .from_offset = gate_offset(area.pieces[wire.from], wire.from_gate),
                                  .to_offset = gate_offset(area.pieces[wire.to], wire.to_gate)});
    }
    place(placement);
  }

  void fit_frame(GroupId group) {
    const uint32_t inside = area_inside(group);
    PlacedArea& placed = placed_[inside];
    const Rect& caption = geometry_.groups[group].caption.rect;
    placed.frame = frame_around(areas_[inside], placed.placement, scene_.groups[group], caption, scene_.direction);
  }

  // The inside of a frame is placed before its surroundings are known. If most of its gates then face away from their
  // wires, left and right are swapped inside it. Returns whether that happened to any frame.
  bool mirror_frames(const Area& area, Placement& placement) {
    const std::vector<int> votes = votes_for_mirroring(placement);
    bool has_mirrored = false;
    for (size_t index = 0; index < votes.size(); ++index) {
      if (votes[index] <= 0) continue;
      const Piece& piece = area.pieces[index];  // a group, since nothing else has gates
      PlacedArea& inside = placed_[area_inside(piece.index)];
      inside.placement.mirrored = true;
      place(inside.placement);
      fit_frame(piece.index);

      placement.footprints[index] = inside.frame.footprint;
      placement.footprints[index].spot = piece.spot;
      has_mirrored = true;
    }
    return has_mirrored;
  }

  const Scene& scene_;
  const Style& style_;
  const std::vector<Area>& areas_;
  Geometry& geometry_;
  std::vector<PlacedArea> placed_;
};

}  // namespace

std::vector<PlacedArea> arrange(const Scene& scene, const Style& style, const std::vector<Area>& areas,
                                Geometry& geometry) {
  return Arranger(scene, style, areas, geometry).run();
}

}  // namespace mxviz::layout
