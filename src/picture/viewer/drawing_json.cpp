// Each level laid out on its own. The page stretches a level to make room for those that are open inside it.
#include <algorithm>
#include <array>
#include <cmath>

#include "picture/layout/measure.h"
#include "picture/layout/text.h"
#include "picture/viewer/data.h"
#include "picture/views/block_labels.h"

namespace mxviz::viewer {
namespace {

std::string_view mark_name(Mark mark) {
  constexpr std::array<std::string_view, 5> kNames{"", "muted", "focus", "warning", "error"};
  return kNames.at(static_cast<size_t>(mark));
}

std::string_view kind_name(Box::Kind kind) {
  constexpr std::array<std::string_view, 6> kNames{"op", "input", "output", "weight", "block", "absent"};
  return kNames.at(static_cast<size_t>(kind));
}

double macs_in(const views::Subject& subject, const std::vector<NodeId>& nodes) {
  double total = 0;
  for (const NodeId id : nodes) {
    const std::optional<int64_t> macs = macs_of(subject.graph(), subject.facts(), id).maybe_number();
    total += macs ? static_cast<double>(*macs) : std::nan("");
  }
  return total;
}

class LevelWriter {
 public:
  LevelWriter(const views::Levels& all, const views::Level& level, const NodeOffsets& offsets, const Style& style)
      : all_(all),
        level_(level),
        scene_(level.scene),
        offsets_(offsets),
        geometry_(lay_out(unlabelled_at_ports(), style)) {
    frame_ = level.is_inner ? geometry_.groups.front().rect : Rect{0, 0, geometry_.size.width, geometry_.size.height};
  }

  Json json() const {
    std::vector<Json> boxes;
    std::vector<Json> edges;
    std::vector<Json> groups;
    boxes.reserve(scene_.boxes.size());
    edges.reserve(scene_.edges.size());
    for (BoxId id = 0; id < scene_.boxes.size() - level_.ports.size(); ++id) boxes.push_back(box_json(id));
    const std::vector<size_t> trunks = views::trunks_of(scene_);
    for (size_t id = 0; id < trunks.size(); ++id) edges.push_back(edge_json(id, trunks[id]));
    for (GroupId id = 0; id < scene_.groups.size(); ++id) {
      if (geometry_.groups[id].rect.width > 0) groups.push_back(group_json(id));
    }
    return Json::object({{"width", std::lround(frame_.width)},
                         {"height", std::lround(frame_.height)},
                         {"open", level_.starts_open},
                         {"boxes", Json::array(boxes)},
                         {"edges", Json::array(edges)},
                         {"groups", Json::array(groups)},
                         {"labels", labels_json()},
                         {"stubs", stubs_json()},
                         {"panels", panels_json()}});
  }

 private:
  // The level around has labelled what comes in.
  Scene unlabelled_at_ports() const {
    Scene scene = scene_;
    for (Edge& edge : scene.edges) {
      if (level_.ports.contains(edge.from)) edge.label = edge.port = "";
    }
    return scene;
  }

  bool shows(const Rect& rect) const { return rect.bottom() > frame_.y && rect.y < frame_.bottom(); }

  Json rect_json(const Rect& rect) const {
    return std::vector{std::lround(rect.x - frame_.x), std::lround(rect.y - frame_.y), std::lround(rect.width),
                       std::lround(rect.height)};
  }

  Json::Members text_members(const PlacedText& text) const {
    std::vector<Json> lines;
    for (const TextLine& line : text.lines) lines.push_back(Json::array({static_cast<int>(line.role), line.text}));
    return {{"rect", rect_json(text.rect)}, {"lines", Json::array(lines)}};
  }

  Json box_json(BoxId id) const {
    const Box& box = scene_.boxes[id];
    const size_t index = level_.subject + box.seat.panel;
    const views::Subject& subject = all_.subjects[index];
    Json::Members members = text_members(geometry_.boxes[id]);
    members.insert(members.end(), {{"kind", kind_name(box.kind)}, {"family", name_of(box.family)}});
    if (box.count > 1) members.emplace_back("count", box.count);
    if (box.mark != Mark::none) members.emplace_back("mark", mark_name(box.mark));
    if (!box.badge.empty()) members.emplace_back("badge", box.badge);
    if (box.seat.pair) members.emplace_back("pair", *box.seat.pair);
    if (box.has_header()) {
      members.emplace_back("parameters", views::parameter_count(subject, box.nodes));
      members.emplace_back("macs", macs_in(subject, box.nodes));
    }
    const auto inside = level_.inside.find(id);
    if (inside != level_.inside.end()) members.emplace_back("inside", inside->second);
    if (inside == level_.inside.end() || box.kind == Box::Kind::op) {
      std::vector<size_t> nodes;
      nodes.reserve(box.nodes.size());
      for (const NodeId node : box.nodes) nodes.push_back(offsets_[index] + node);
      members.emplace_back("nodes", nodes);
    }
    return Json::object(members);
  }

  // Curves run straight or bend between two vertical tangents, so the ends of their segments say all. What lies
  // outside the frame is left to the level around.
  Json route_json(const Curve& curve) const {
    std::vector<int64_t> numbers;
    const auto is_inside = [&](size_t at) {
      return at < curve.size() && curve[at].y > frame_.y && curve[at].y < frame_.bottom();
    };
    for (size_t at = 0; at < curve.size(); at += 3) {
      if (level_.is_inner && !is_inside(at) && !is_inside(at + 3) && !is_inside(at - 3)) continue;
      numbers.push_back(std::lround(curve[at].x - frame_.x));
      numbers.push_back(std::lround(std::clamp(curve[at].y - frame_.y, 0.0, frame_.height)));
    }
    return numbers;
  }

  Json edge_json(size_t id, size_t trunk) const {
    const Edge& edge = scene_.edges[id];
    std::vector<Json> routes;
    for (const Curve& curve : geometry_.edges[id].curves) routes.push_back(route_json(curve));
    Json::Members members{{"trunk", trunk}, {"routes", Json::array(routes)}};
    for (const auto& [key, box] : {std::pair("from", edge.from), std::pair("to", edge.to)}) {
      const auto port = level_.ports.find(box);
      members.emplace_back(port == level_.ports.end() ? key : "port", port == level_.ports.end() ? box : port->second);
    }
    if (edge.dashed) members.emplace_back("dashed", true);
    if (edge.mark != Mark::none) members.emplace_back("mark", mark_name(edge.mark));
    return Json::object(members);
  }

  Json group_json(GroupId id) const {
    const Group& group = scene_.groups[id];
    Json::Members members{{"rect", rect_json(geometry_.groups[id].rect)},
                          {"caption", Json::object(text_members(geometry_.groups[id].caption))}};
    if (group.mark != Mark::none) members.emplace_back("mark", mark_name(group.mark));
    return Json::object(members);
  }

  Json labels_json() const {
    std::vector<Json> labels;
    for (const PlacedLabel& label : geometry_.labels) {
      const Edge& edge = scene_.edges[label.edge];
      if (label.lines.empty() || !shows(label.rect)) continue;
      Json::Members members = text_members(label);
      members.insert(members.end(), {{"edge", label.edge}, {"dim", edge.dim}});
      labels.push_back(Json::object(members));
    }
    return Json::array(labels);
  }

  Json stubs_json() const {
    std::vector<Json> stubs;
    for (const PlacedStub& stub : geometry_.stubs) {
      if (shows(stub.rect)) stubs.push_back(Json::object(text_members(stub)));
    }
    return Json::array(stubs);
  }

  Json panels_json() const {
    std::vector<Json> panels;
    panels.reserve(scene_.panels.size());
    for (size_t id = 0; id < scene_.panels.size(); ++id) {
      panels.push_back(Json::object({{"rect", rect_json(geometry_.panels[id])},
                                     {"title", scene_.panels[id].title},
                                     {"detail", scene_.panels[id].detail}}));
    }
    return Json::array(panels);
  }

  const views::Levels& all_;
  const views::Level& level_;
  const Scene& scene_;
  const NodeOffsets& offsets_;
  Geometry geometry_;
  Rect frame_;
};

}  // namespace

Json levels_json(const views::Levels& levels, const NodeOffsets& offsets, const Style& style) {
  std::vector<Json> written;
  written.reserve(levels.levels.size());
  for (const views::Level& level : levels.levels) written.push_back(LevelWriter(levels, level, offsets, style).json());
  return Json::array(written);
}

Json metrics_json(const Style& style) {
  std::vector<Json> fonts;
  for (int role = 0; role <= static_cast<int>(TextLine::Role::label); ++role) {
    const layout::Font font = layout::font_of(static_cast<TextLine::Role>(role), style);
    fonts.push_back(Json::object(
        {{"size", font.size}, {"bold", font.bold}, {"ascent", font.ascent()}, {"height", font.line_height()}}));
  }
  return Json::object({{"family", style.font},
                       {"fonts", Json::array(fonts)},
                       {"header", layout::header_height(style)},
                       {"padding", layout::kTextPadding},
                       {"stack", layout::kStackDepth},
                       {"radius", style.corner_radius},
                       {"line", style.line_width}});
}

Json palette_json(const Style& style) {
  Json::Members families;
  for (const Family family : operator_families()) families.emplace_back(name_of(family), style.colour_of(family));
  const Json::Members colours{{"background", style.background},
                              {"text", style.text},
                              {"soft", style.soft_text},
                              {"faint", style.faint_text},
                              {"box", style.box},
                              {"outline", style.outline},
                              {"edge", style.edge},
                              {"group", style.group},
                              {"frame", style.group_outline},
                              {"input", style.input},
                              {"output", style.output},
                              {"weight", style.weight},
                              {"muted", style.muted},
                              {"focus", style.focus},
                              {"warning", style.warning},
                              {"error", style.error}};
  return Json::object({{"colours", Json::object(colours)}, {"families", Json::object(families)}});
}

}  // namespace mxviz::viewer
