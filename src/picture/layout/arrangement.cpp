#include "picture/layout/arrangement.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "picture/layout/measure.h"

namespace mxviz::layout {
namespace {

constexpr double kShortestTail = 6;
constexpr double kCornerClearance = 12;
constexpr uint32_t kPortWeight = 1U << 30;  // the main path of a frame leads through it

class Arranger {
  using Kind = Level::Piece::Kind;

 public:
  Arranger(const Scene& scene, const Style& style, const Levels& levels, Geometry& geometry)
      : scene_(scene), style_(style), levels_(levels.levels), geometry_(geometry), placed_(levels_.size()) {}

  std::vector<PlacedLevel> run() {
    geometry_.groups.resize(scene_.groups.size());
    for (size_t index = levels_.size(); index-- > 0;) {
      if (levels_[index].pieces.empty()) continue;
      place_level(levels_[index], placed_[index]);
      if (index > 0) frame(static_cast<GroupId>(index - 1));
    }
    return std::move(placed_);
  }

 private:
  bool flows_right() const { return scene_.direction == Direction::right; }

  void place_level(const Level& level, PlacedLevel& placed) {
    placed.first_label = geometry_.labels.size();
    placed.first_stub = geometry_.stubs.size();
    Flow& flow = placed.flow;
    flow.rows = level.rows;
    for (const Level::Piece& piece : level.pieces) {
      flow.pieces.push_back(measure(level, piece));
      flow.pieces.back().spot = piece.spot;
      if (piece.labelled != kNone) add_label(piece.labelled, flow.pieces.back());
    }
    connect_and_place(level, flow);
    if (mirror_frames(level, flow)) connect_and_place(level, flow);
  }

  void connect_and_place(const Level& level, Flow& flow) const {
    const auto port_offset = [&](uint32_t group_piece, uint32_t port) {
      return placed_[Levels::inside(level.pieces[group_piece].index)].flow.pieces[port].at.x;
    };
    flow.wires.clear();
    for (const Level::Wire& wire : level.wires) {
      Flow::Wire& added = flow.wires.emplace_back(Flow::Wire{wire.from, wire.to, wire.outlet});
      if (wire.from_port != kNone) added.from_offset = port_offset(wire.from, wire.from_port);
      if (wire.to_port != kNone) added.to_offset = port_offset(wire.to, wire.to_port);
    }
    place(flow);
  }

  // A frame is laid out before its surroundings are known. One whose ports mostly face away from their wires is
  // turned over.
  bool mirror_frames(const Level& level, Flow& flow) {
    std::vector<int> votes(level.pieces.size());
    const auto vote = [&](uint32_t piece, double port, double beyond_bend) {
      const double agreement = port * (beyond_bend - flow.pieces[piece].at.x);
      if (agreement != 0) votes[piece] += agreement < 0 ? 1 : -1;
    };
    for (const Flow::Wire& wire : flow.wires) {
      const std::vector<Point>& route = wire.route;
      const size_t bend = std::min<size_t>(2, route.size() - 1);
      vote(wire.from, wire.from_offset, route[bend].x);
      vote(wire.to, wire.to_offset.value_or(0), route[route.size() - 1 - bend].x);
    }
    bool changed = false;
    for (size_t piece = 0; piece < votes.size(); ++piece) {
      if (votes[piece] <= 0) continue;
      const GroupId group = level.pieces[piece].index;
      PlacedLevel& inside = placed_[Levels::inside(group)];
      inside.flow.mirrored = changed = true;
      place(inside.flow);
      frame(group);
      flow.pieces[piece] = inside.frame;
      flow.pieces[piece].spot = level.pieces[piece].spot;
    }
    return changed;
  }

  Flow::Piece solid(const Rect& rect) const {
    const Size size = along_flow(rect, scene_.direction);
    return {.left = size.width / 2, .right = size.width / 2, .length = size.height, .tail = kShortestTail};
  }

  Flow::Piece measure(const Level& level, const Level::Piece& piece) {
    switch (piece.kind) {
      case Kind::box: {
        Flow::Piece box = solid(geometry_.boxes[piece.index].rect);
        // The only point that every one of Graphviz's shapes has on its border is the middle.
        if (scene_.node_attributes.empty()) box.landing = std::max(0.0, box.left - kCornerClearance);
        const Box::Kind kind = scene_.boxes[piece.index].kind;
        box.hangs = kind == Box::Kind::weight || kind == Box::Kind::input;
        box.weight = kind == Box::Kind::weight ? 1 : 2;
        return box;
      }
      case Kind::group:
        return placed_[Levels::inside(piece.index)].frame;
      case Kind::departure:
      case Kind::arrival: {
        const std::vector<uint32_t>& edges = level.stub_edges[piece.index];
        geometry_.stubs.push_back({measure_stub(stub_text(piece.kind, edges), style_), edges});
        Flow::Piece stub = solid(geometry_.stubs.back().rect);
        stub.hangs = piece.kind == Kind::arrival;
        return stub;
      }
      case Kind::tag:
        return {};
      default:
        return {.weight = kPortWeight};
    }
  }

  std::vector<std::string> stub_text(Kind kind, const std::vector<uint32_t>& edges) const {
    std::unordered_set<uint64_t> far_ends;
    for (const uint32_t index : edges) {
      const Edge& edge = scene_.edges[index];
      far_ends.insert(kind == Kind::departure ? edge.to : uint64_t{edge.from} << 32 | edge.output);
    }
    const Edge& first = scene_.edges[edges.front()];
    const std::string& source = first.name.empty() ? scene_.boxes[first.from].shown_name() : first.name;
    std::vector lines{kind == Kind::departure ? "to " + scene_.boxes[first.to].shown_name() : "from " + source};
    if (far_ends.size() > 1) lines.push_back(fmt::format("and {} more", far_ends.size() - 1));
    return lines;
  }

  void add_label(uint32_t edge, Flow::Piece& owner) {
    geometry_.labels.push_back({measure_label(scene_.edges[edge], style_), edge});
    const Size size = along_flow(geometry_.labels.back().rect, scene_.direction);
    double& side = flows_right() ? owner.left : owner.right;
    side = std::max(side, kLabelMargin + size.width);
    owner.tail = size.height + kLabelMargin;
  }

  // The caption takes the frame's top left corner, and must stay clear of the wires that cross the top.
  void frame(GroupId group) {
    const Level& level = levels_[Levels::inside(group)];
    PlacedLevel& placed = placed_[Levels::inside(group)];
    const Flow& flow = placed.flow;
    const Rect caption = (geometry_.groups[group].caption = measure_caption(scene_.groups[group], style_)).rect;
    const double top = caption.height > 0 ? caption.height + kCaptionMargin : 0;
    const double stack = scene_.groups[group].count > 1 ? kStackDepth : 0;
    // The gap between a port and the next row is padding enough.
    const auto padding = [&](Kind port) {
      return std::ranges::count(level.pieces, port, &Level::Piece::kind) > 0 ? 0 : kFramePadding;
    };

    Flow::Piece& frame = placed.frame;
    frame = {.left = flow.left + kFramePadding, .right = flow.right + kFramePadding, .tail = kShortestTail};
    frame.weight = 2 * (std::ranges::max(level.rows) + 1);
    placed.lead = padding(Kind::entry);
    frame.length = flow.length + padding(Kind::exit);
    if (flows_right()) {
      frame.left += top;
      frame.right += stack;
      frame.length = std::max(frame.length, caption.width + 2 * kFramePadding);
    } else {
      const bool flows_down = scene_.direction == Direction::down;
      placed.lead += flows_down ? top : stack;
      frame.length += flows_down ? stack : top;
      double free_until = frame.right;
      for (size_t index = 0; index < level.pieces.size(); ++index) {
        if (level.pieces[index].kind != (flows_down ? Kind::entry : Kind::exit)) continue;
        free_until = std::min(free_until, flow.pieces[index].at.x);
      }
      const double needed = caption.width + kFramePadding + kCaptionMargin - free_until;
      if (needed > frame.left) {
        frame.left = needed;
        frame.right = std::max(frame.right, needed + std::min(0.0, free_until));
      }
    }
    frame.length += placed.lead;
  }

  const Scene& scene_;
  const Style& style_;
  const std::vector<Level>& levels_;
  Geometry& geometry_;
  std::vector<PlacedLevel> placed_;
};

}  // namespace

std::vector<PlacedLevel> arrange(const Scene& scene, const Style& style, const Levels& levels, Geometry& geometry) {
  return Arranger(scene, style, levels, geometry).run();
}

}  // namespace mxviz::layout
