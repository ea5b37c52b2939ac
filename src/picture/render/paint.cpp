#include "picture/render/paint.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "picture/render/trunks.h"

namespace mxviz::render {
namespace {

constexpr size_t kMostStubNames = 40;

Rect around_both(const Rect& one, const Rect& other) {
  const double left = std::min(one.x, other.x);
  const double top = std::min(one.y, other.y);
  const double right = std::max(one.right(), other.right());
  const double bottom = std::max(one.bottom(), other.bottom());
  return {left, top, right - left, bottom - top};
}

// What stands at one spot of both panels.
struct PairArea {
  Rect rect;
  Mark worst_mark = Mark::none;
};

// Around both sides of each difference.
std::vector<PairArea> marked_pairs(const Scene& scene, const Geometry& geometry) {
  std::map<uint32_t, PairArea> areas;
  const auto add = [&](const Seat& seat, Mark mark, const Rect& rect) {
    if (!seat.pair) return;
    PairArea& area = areas.try_emplace(*seat.pair, PairArea{rect, mark}).first->second;
    area.rect = around_both(area.rect, rect);
    area.worst_mark = std::max(area.worst_mark, mark);
  };
  for (BoxId id = 0; id < scene.boxes.size(); ++id) {
    add(scene.boxes[id].seat, scene.boxes[id].mark, geometry.boxes[id].rect);
  }
  for (GroupId id = 0; id < scene.groups.size(); ++id) {
    add(scene.groups[id].seat, scene.groups[id].mark, geometry.groups[id].rect);
  }
  for (const PlacedLabel& label : geometry.labels) {
    const Box& producer = scene.boxes[scene.edges[label.edge].from];
    add(producer.seat, Mark::none, label.rect);
  }

  std::vector<PairArea> marked;
  for (const auto& [number, area] : areas) {
    if (stands_out(area.worst_mark)) marked.push_back(area);
  }
  // Where two overlap, the worse one is painted on top.
  const auto painting_order = [](const PairArea& area) {
    return std::tuple(area.worst_mark, area.rect.y, area.rect.x);
  };
  std::ranges::sort(marked, {}, painting_order);
  return marked;
}

// From one side of the graph to the other, through `rect`.
Rect stripe_through(const Rect& rect, Size graph, Direction direction) {
  if (direction == Direction::right) return {rect.x - 5, -10, rect.width + 10, graph.height + 20};
  return {-10, rect.y - 5, graph.width + 20, rect.height + 10};
}

class GraphPainter {
 public:
  GraphPainter(Canvas& canvas, const Scene& scene, const Style& style, const Geometry& geometry)
      : canvas_(canvas),
        figures_(canvas, style),
        scene_(scene),
        style_(style),
        geometry_(geometry),
        edge_counts_(scene.boxes.size()) {}

  void run() {
    for (const Stripe& stripe : stripes_of(scene_, geometry_)) figures_.stripe(stripe);
    paint_frames();
    paint_edges();
    for (const PlacedLabel& label : geometry_.labels) figures_.label(scene_.edges[label.edge], label);
    for (const PlacedStub& stub : geometry_.stubs) figures_.stub(stub, tooltip_of(stub));

    const bool graphviz_draws_boxes = !scene_.node_attributes.empty();
    if (graphviz_draws_boxes) return;
    for (BoxId id = 0; id < scene_.boxes.size(); ++id) {
      const Box& box = scene_.boxes[id];
      figures_.box(box, geometry_.boxes[id], badge_of(scene_, box.badge, box.mark));
    }
  }

 private:
  void paint_frames() {
    std::vector<size_t> depths(scene_.groups.size());
    for (GroupId id = 0; id < scene_.groups.size(); ++id) {
      const Group& group = scene_.groups[id];
      const PlacedGroup& placed = geometry_.groups[id];
      depths[id] = group.parent == kNoGroup ? 1 : depths[group.parent] + 1;
      if (placed.rect.width == 0) continue;
      figures_.frame(group, placed, badge_of(scene_, group.badge, group.mark), is_shaded_at(depths[id]));
    }
  }

  void paint_edges() {
    for (const Edge& edge : scene_.edges) ++edge_counts_[edge.from];
    // Marked edges go last, as they may share a trunk with plain ones.
    for (const bool marked : {false, true}) {
      for (size_t edge = 0; edge < scene_.edges.size(); ++edge) {
        if (stands_out(scene_.edges[edge].mark) == marked) paint_edge(edge);
      }
    }
  }

  void paint_edge(size_t index) {
    const Edge& edge = scene_.edges[index];
    const Paint paint = paint_of(edge, style_);
    const bool may_share_trunk = edge_counts_[edge.from] > 1 && !edge.dashed && !stands_out(edge.mark);

    canvas_.begin_figure("edge", edge.name);
    for (const Curve& curve : geometry_.edges[index].curves) {
      const Curve shaft = shaft_of(curve, scene_.direction);
      const Curve unpainted = may_share_trunk ? trunks_.unpainted_part(shaft) : shaft;
      if (unpainted.size() > 1) canvas_.curve(unpainted, paint);
      figures_.arrow(edge, curve.back(), scene_.direction);
    }
    canvas_.end_figure();
  }

  std::string tooltip_of(const PlacedStub& stub) const {
    std::string tooltip;
    for (size_t index = 0; index < std::min(stub.edges.size(), kMostStubNames); ++index) {
      const Edge& edge = scene_.edges[stub.edges[index]];
      if (index > 0) tooltip += '\n';
      tooltip += edge.name + " → " + scene_.boxes[edge.to].shown_name();
    }
    return tooltip;
  }

  Canvas& canvas_;
  FigurePainter figures_;
  const Scene& scene_;
  const Style& style_;
  const Geometry& geometry_;
  std::vector<uint32_t> edge_counts_;  // that leave each box
  Trunks trunks_;
};

}  // namespace

void paint_graph(Canvas& canvas, const Scene& scene, const Style& style, const Geometry& geometry) {
  GraphPainter(canvas, scene, style, geometry).run();
}

std::vector<Stripe> stripes_of(const Scene& scene, const Geometry& geometry) {
  std::vector<Stripe> stripes;
  for (const PairArea& area : marked_pairs(scene, geometry)) {
    stripes.push_back({stripe_through(area.rect, geometry.size, scene.direction), area.worst_mark});
  }
  return stripes;
}

}  // namespace mxviz::render
