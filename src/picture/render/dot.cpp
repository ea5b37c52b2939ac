// A DOT file has real nodes, edges and clusters, for other tools to work on, and their positions for `neato -n2`.
#include <fmt/format.h>

#include "picture/layout/buckets.h"
#include "picture/layout/graphviz.h"
#include "picture/render/dot_text.h"
#include "picture/render/figures.h"
#include "picture/render/formats.h"

namespace mxviz::render {
namespace {

std::string_view rankdir_of(Direction direction) {
  if (direction == Direction::right) return "LR";
  return direction == Direction::up ? "BT" : "TB";
}

std::string joined(const TextLines& lines) {
  std::string text;
  for (const TextLine& line : lines) {
    if (!text.empty()) text += '\n';
    text += line.text;
  }
  return text;
}

class DotWriter {
 public:
  explicit DotWriter(const Page& page)
      : page_(page), scene_(page.scene), style_(page.style), geometry_(page.geometry) {}

  std::string run() {
    write_defaults();
    for (BoxId box = 0; box < scene_.boxes.size(); ++box) write_box(box);
    write_groups();
    for (size_t stub = 0; stub < geometry_.stubs.size(); ++stub) write_stub(stub);

    std::vector<const PlacedLabel*> labels(scene_.edges.size());
    for (const PlacedLabel& label : geometry_.labels) labels[label.edge] = &label;
    for (size_t edge = 0; edge < scene_.edges.size(); ++edge) write_edge(edge, labels[edge]);
    return out_ + "}\n";
  }

 private:
  std::string at(Point point) const { return dot_point(point, page_.bounds); }

  std::string corners_of(const Rect& rect) const {
    return at({rect.x, rect.bottom()}) + "," + at({rect.right(), rect.y});
  }

  std::string place_of(const Rect& rect) const {
    std::string position = fmt::format("pos=\"{}\"", at(rect.centre()));
    const bool graphviz_sets_size = !scene_.node_attributes.empty();
    if (graphviz_sets_size) return position;
    return fmt::format("{}, width={:.3f}, height={:.3f}", position, rect.width / layout::kPointsPerInch,
                       rect.height / layout::kPointsPerInch);
  }

  void write_defaults() {
    const std::string font =
        fmt::format("fontname={}, fontcolor=\"{}\"", dot_value(printable(style_.font)), style_.text);
    out_ = fmt::format("digraph model {{\n  graph [rankdir={}, bb=\"{}\", bgcolor=\"{}\", {}, labelloc=t, label={}];\n",
                       rankdir_of(scene_.direction), corners_of(page_.bounds), style_.background, font,
                       dot_text(scene_.title));
    if (scene_.node_attributes.empty()) out_ += "  node [margin=\"0.04,0.02\"];\n";
    out_ += dot_node_defaults(scene_, style_);
    out_ += fmt::format("  edge [{}, fontsize={:.3g}, color=\"{}\", arrowsize=0.6];\n", font,
                        layout::font_of(TextLine::Role::label, style_).size, style_.edge);
  }

  void write_box(BoxId id) {
    const PlacedBox& box = geometry_.boxes[id];
    out_ += fmt::format("  n{} [{} {}];\n", id, dot_node_attributes(scene_, style_, scene_.boxes[id], box.lines),
                        place_of(box.rect));
  }

  // Opens the cluster of a group, and names its own boxes.
  void open_cluster(GroupId id, std::span<const uint32_t> boxes) {
    const PlacedGroup& group = geometry_.groups[id];
    out_ += fmt::format("  subgraph cluster{} {{\n", id);
    out_ += fmt::format("    graph [label={}, labeljust=l, fontsize={}, style=rounded, color=\"{}\", ",
                        dot_text(joined(group.caption.lines)), style_.font_size, style_.group_outline);
    out_ += fmt::format("bb=\"{}\", lp=\"{}\"];\n   ", corners_of(group.rect), at(group.caption.rect.centre()));
    for (const BoxId box : boxes) out_ += fmt::format(" n{};", box);
    out_ += '\n';
  }

  void write_groups() {
    const size_t group_count = scene_.groups.size();
    const size_t outside = group_count;  // the bucket of what is in no group
    const auto bucket_of = [&](GroupId group) { return group == kNoGroup ? outside : group; };
    const auto bucket_of_box = [&](size_t box) { return bucket_of(scene_.boxes[box].group); };
    const auto bucket_of_group = [&](size_t group) { return bucket_of(scene_.groups[group].parent); };
    const layout::Buckets boxes_in(group_count + 1, scene_.boxes.size(), bucket_of_box);
    const layout::Buckets groups_in(group_count + 1, group_count, bucket_of_group);

    // Depth first, without recursion. A cluster is closed after those inside it.
    constexpr GroupId kCloseCluster = kNoGroup;
    std::vector<GroupId> pending(groups_in[outside].rbegin(), groups_in[outside].rend());
    while (!pending.empty()) {
      const GroupId id = pending.back();
      pending.pop_back();
      if (id == kCloseCluster) {
        out_ += "  }\n";
      } else if (geometry_.groups[id].rect.width > 0) {
        open_cluster(id, boxes_in[id]);
        pending.push_back(kCloseCluster);
        pending.insert(pending.end(), groups_in[id].rbegin(), groups_in[id].rend());
      }
    }
  }

  void write_stub(size_t index) {
    const PlacedStub& stub = geometry_.stubs[index];
    out_ += fmt::format("  stub{} [shape=plain, label={}, fontsize={:.3g}, fontcolor=\"{}\", pos=\"{}\"];\n", index,
                        dot_text(joined(stub.lines)), layout::font_of(TextLine::Role::note, style_).size,
                        style_.soft_text, at(stub.rect.centre()));
  }

  // An edge that stubs interrupt still joins its two boxes, with several splines for a position.
  std::string splines_of(const PlacedEdge& edge) const {
    std::string splines;
    for (const Curve& curve : edge.curves) {
      if (!splines.empty()) splines += ';';
      splines += "e," + at(curve.back());
      for (const Point& point : shaft_of(curve, scene_.direction)) splines += " " + at(point);
    }
    return splines;
  }

  void write_edge(size_t index, const PlacedLabel* label) {
    const Edge& edge = scene_.edges[index];
    out_ += fmt::format("  n{} -> n{} [", edge.from, edge.to);
    if (label != nullptr) {
      out_ += fmt::format("label={}, lp=\"{}\", ", dot_text(joined(label->lines)), at(label->rect.centre()));
    }
    if (!edge.name.empty()) out_ += fmt::format("tooltip={}, ", dot_tooltip(edge.name));
    if (edge.dashed) out_ += "style=dashed, ";
    if (edge.mark != Mark::none) {
      const Paint paint = paint_of(edge, style_);
      out_ += fmt::format("color=\"{}\", penwidth={}, ", paint.stroke, paint.width);
    }
    out_ += fmt::format("pos={}];\n", dot_value(splines_of(geometry_.edges[index])));
  }

  const Page& page_;
  const Scene& scene_;
  const Style& style_;
  const Geometry& geometry_;
  std::string out_;
};

}  // namespace

std::string dot_of(const Page& page) { return DotWriter(page).run(); }

}  // namespace mxviz::render
