#include "picture/viewer/levels_json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "picture/layout/measure.h"
#include "picture/render/figures.h"
#include "picture/render/paint.h"
#include "picture/viewer/facts_json.h"

namespace mxviz::viewer {
namespace {

std::string_view kind_name(Box::Kind kind) {
  constexpr std::array<std::string_view, 6> kNames{"op", "input", "output", "weight", "block", "absent"};
  return kNames.at(static_cast<size_t>(kind));
}

bool touches(const Rect& rect, Point point) {
  constexpr double kRounding = 0.01;
  const bool is_level = rect.y - kRounding <= point.y && point.y <= rect.bottom() + kRounding;
  return is_level && rect.x <= point.x && point.x <= rect.right();
}

// Twins are laid out apart. Their rows come out level because the two boxes of a pair get one size.
std::vector<PlacedBox> measured_boxes(const views::Levels& all, const views::Level& level, const Style& style) {
  std::vector<PlacedBox> boxes = layout::measure_boxes(level.scene, style);
  if (!level.twin) return boxes;

  const Scene& twin = all.levels[*level.twin].scene;
  const std::vector<PlacedBox> twin_boxes = layout::measure_boxes(twin, style);
  std::map<uint32_t, Rect> twin_rects;  // by pair
  for (BoxId id = 0; id < twin.boxes.size(); ++id) {
    if (twin.boxes[id].seat.pair) twin_rects[*twin.boxes[id].seat.pair] = twin_boxes[id].rect;
  }

  for (BoxId id = 0; id < boxes.size(); ++id) {
    const std::optional<uint32_t> pair = level.scene.boxes[id].seat.pair;
    if (!pair || !twin_rects.contains(*pair)) continue;
    Rect& rect = boxes[id].rect;
    rect.width = std::max(rect.width, twin_rects[*pair].width);
    rect.height = std::max(rect.height, twin_rects[*pair].height);
  }
  return boxes;
}

class LevelWriter {
 public:
  LevelWriter(const views::Levels& all, const views::Level& level, const Numberings& numberings, const Style& style,
              Looks& looks)
      : all_(all),
        level_(level),
        scene_(level.scene),
        numberings_(numberings),
        style_(style),
        looks_(looks),
        geometry_(lay_out(scene_, style, measured_boxes(all, level, style))),
        frame_(level.is_inner() ? geometry_.groups.front().rect
                                : Rect{0, 0, geometry_.size.width, geometry_.size.height}),
        arriving_(scene_.boxes.size()),
        stubs_of_(scene_.edges.size()) {
    for (BoxId id = 0; id < scene_.boxes.size(); ++id) drawn_boxes_ += level.is_drawn(id) ? 1 : 0;
    for (const Edge& edge : scene_.edges) arriving_[edge.to].push_back(&edge);
    for (size_t stub = 0; stub < geometry_.stubs.size(); ++stub) {
      for (const uint32_t edge : geometry_.stubs[stub].edges) stubs_of_[edge].push_back(stub);
    }
  }

  Json json() const {
    return Json::object({{"width", std::lround(frame_.width)},
                         {"height", std::lround(frame_.height)},
                         {"startsOpen", level_.starts_open},
                         {"boxes", boxes_json()},
                         {"stubs", stubs_json()},
                         {"frames", frames_json()},
                         {"edges", edges_json()},
                         {"labels", labels_json()},
                         {"stripes", stripes_json()},
                         {"headings", headings_json()}});
  }

 private:
  size_t subject_of(BoxId id) const { return level_.subject + scene_.boxes[id].seat.panel; }

  Json::Members item_members(const Rect& rect, LookId look, const TextLines& lines = {}) const {
    std::vector<Json> texts;
    texts.reserve(lines.size());
    for (const TextLine& line : lines) texts.emplace_back(line.text);
    const Rect in_frame{rect.x - frame_.x, rect.y - frame_.y, rect.width, rect.height};
    return {{"rect", rect_json(in_frame)}, {"look", look}, {"lines", Json::array(texts)}};
  }

  // An output stands for tensors, and any other box for nodes.
  void add_contents(BoxId id, Json::Members& members) const {
    const Box& box = scene_.boxes[id];
    const Numbering& numbering = numberings_[subject_of(id)];
    const auto inside = level_.inside.find(id);
    const bool opens = inside != level_.inside.end();
    const bool has_subgraphs = opens && box.kind == Box::Kind::op && box.nodes.size() == 1;
    if (opens) members.emplace_back("inside", inside->second);

    if (box.kind == Box::Kind::output) {
      std::vector<TensorRef> heads;
      for (const Edge* edge : arriving_[id]) heads.insert(heads.end(), edge->tensors.begin(), edge->tensors.end());
      members.emplace_back("tensors", numbering.of(heads));
    } else if (!opens || has_subgraphs) {
      members.emplace_back("nodes", numbering.of(box.nodes));
    }
  }

  Json box_json(BoxId id) const {
    const Box& box = scene_.boxes[id];
    const PlacedBox& placed = geometry_.boxes[id];
    Json::Members members = item_members(placed.rect, looks_.box(scene_, box, placed), placed.lines);
    members.emplace_back("kind", kind_name(box.kind));
    if (render::shows_family(box)) members.emplace_back("family", name_of(box.family));
    if (box.seat.pair) members.emplace_back("pair", *box.seat.pair);
    if (box.has_header()) add_costs(all_.subjects[subject_of(id)], box.nodes, members);
    add_contents(id, members);
    return Json::object(members);
  }

  Json boxes_json() const {
    std::vector<Json> boxes;
    boxes.reserve(drawn_boxes_);
    for (BoxId id = 0; id < drawn_boxes_; ++id) boxes.push_back(box_json(id));
    return Json::array(boxes);
  }

  Json stubs_json() const {
    std::vector<Json> stubs;
    stubs.reserve(geometry_.stubs.size());
    for (const PlacedText& stub : geometry_.stubs) {
      stubs.push_back(Json::object(item_members(stub.rect, looks_.stub(stub), stub.lines)));
    }
    return Json::array(stubs);
  }

  Json frames_json() const {
    std::vector<Json> frames;
    for (GroupId id = 0; id < scene_.groups.size(); ++id) {
      const PlacedGroup& placed = geometry_.groups[id];
      if (placed.rect.width == 0) continue;

      // A level's only groups are its own frame, or the outermost ones of a whole picture.
      const bool is_shaded = render::is_shaded_at(std::max<size_t>(level_.depth, 1));
      const LookId look = looks_.frame(scene_, scene_.groups[id], placed, is_shaded);
      frames.push_back(Json::object(item_members(placed.rect, look, placed.caption.lines)));
    }
    return Json::array(frames);
  }

  // Curves run straight or bend between two vertical tangents, so the ends of their segments say all. What lies outside
  // the frame is left to the level around.
  Json points_json(const Curve& curve) const {
    std::vector<Point> ends;
    for (size_t at = 0; at < curve.size(); at += 3) ends.push_back({curve[at].x - frame_.x, curve[at].y - frame_.y});

    std::vector<int64_t> numbers;
    for (size_t index = 0; index < ends.size(); ++index) {
      const bool next_is_above = index + 1 < ends.size() && ends[index + 1].y <= 0;
      const bool previous_is_below = index > 0 && ends[index - 1].y >= frame_.height;
      if (next_is_above || previous_is_below) continue;
      numbers.push_back(std::lround(ends[index].x));
      numbers.push_back(std::lround(std::clamp(ends[index].y, 0.0, frame_.height)));
    }
    return numbers;
  }

  // The page calls boxes and stubs pieces, and numbers the stubs after the boxes.
  std::optional<size_t> box_piece(BoxId id) const {
    if (!level_.is_drawn(id)) return std::nullopt;
    return id;
  }

  std::optional<size_t> stub_piece(size_t edge, Point point) const {
    for (const size_t stub : stubs_of_[edge]) {
      if (touches(geometry_.stubs[stub].rect, point)) return drawn_boxes_ + stub;
    }
    return std::nullopt;
  }

  Json route_json(size_t edge, size_t index) const {
    const std::vector<Curve>& curves = geometry_.edges[edge].curves;
    const Curve& curve = curves[index];
    const bool is_first = index == 0;
    const bool is_last = index + 1 == curves.size();
    const auto from = is_first ? box_piece(scene_.edges[edge].from) : stub_piece(edge, curve.front());
    const auto to = is_last ? box_piece(scene_.edges[edge].to) : stub_piece(edge, curve.back());

    Json::Members members{{"points", points_json(curve)}};
    if (from) members.emplace_back("from", *from);
    if (to) members.emplace_back("to", *to);
    return Json::object(members);
  }

  Json edges_json() const {
    std::vector<Json> edges;
    edges.reserve(scene_.edges.size());
    for (size_t id = 0; id < scene_.edges.size(); ++id) {
      const Edge& edge = scene_.edges[id];
      std::vector<Json> routes(geometry_.edges[id].curves.size());
      for (size_t index = 0; index < routes.size(); ++index) routes[index] = route_json(id, index);
      edges.push_back(Json::object({{"tensors", numberings_[subject_of(edge.to)].of(edge.tensors)},
                                    {"look", looks_.edge(edge)},
                                    {"routes", Json::array(routes)}}));
    }
    return Json::array(edges);
  }

  Json labels_json() const {
    std::vector<Json> labels;
    for (const PlacedLabel& label : geometry_.labels) {
      const PlacedText& text = label;
      Json::Members members = item_members(text.rect, looks_.label(scene_.edges[label.edge], text), text.lines);
      members.emplace_back("edge", label.edge);
      labels.push_back(Json::object(members));
    }
    return Json::array(labels);
  }

  Json stripes_json() const {
    std::vector<Json> stripes;
    if (scene_.panels.empty()) return Json::array(stripes);
    for (const render::Stripe& stripe : render::stripes_of(scene_, geometry_)) {
      stripes.push_back(Json::object(item_members(stripe.rect, looks_.stripe(stripe.mark))));
    }
    return Json::array(stripes);
  }

  Json headings_json() const {
    const double height = std::round(render::kPanelHeading * style_.font_size);
    std::vector<Json> headings;
    for (size_t id = 0; id < scene_.panels.size(); ++id) {
      const Rect& panel = geometry_.panels[id];
      const Rect rect{panel.x, panel.y - height, std::round(panel.width), height};
      const LookId look = looks_.panel_heading(scene_.panels[id], {rect.width, rect.height});
      headings.push_back(Json::object(item_members(rect, look)));
    }
    return Json::array(headings);
  }

  const views::Levels& all_;
  const views::Level& level_;
  const Scene& scene_;
  const Numberings& numberings_;
  const Style& style_;
  Looks& looks_;
  Geometry geometry_;
  Rect frame_;
  size_t drawn_boxes_ = 0;                          // they come first
  std::vector<std::vector<const Edge*>> arriving_;  // by box
  std::vector<std::vector<size_t>> stubs_of_;       // by edge
};

}  // namespace

Json rect_json(const Rect& rect) {
  return std::vector{std::lround(rect.x), std::lround(rect.y), std::lround(rect.width), std::lround(rect.height)};
}

Json levels_json(const views::Levels& levels, const Numberings& numberings, const Style& style, Looks& looks) {
  std::vector<Json> written;
  written.reserve(levels.levels.size());
  for (const views::Level& level : levels.levels) {
    written.push_back(LevelWriter(levels, level, numberings, style, looks).json());
  }
  return Json::array(written);
}

}  // namespace mxviz::viewer
