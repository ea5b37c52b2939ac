#include "picture/layout/areas.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

uint64_t key_of(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

// The edges that leave one output of a box are one tensor. Its number is that of its first edge.
struct Tensors {
  explicit Tensors(const Scene& scene)
      : of_edge(scene.edges.size()), outlet(scene.edges.size()), count_of_box(scene.boxes.size()) {
    const std::vector<Edge>& edges = scene.edges;
    const Buckets leaving = Buckets::by(&Edge::from, edges, scene.boxes.size());
    std::vector<uint32_t> by_output;
    for (BoxId box = 0; box < scene.boxes.size(); ++box) {
      by_output.assign(leaving[box].begin(), leaving[box].end());
      std::ranges::sort(by_output, {}, [&](uint32_t edge) { return std::pair(edges[edge].output, edge); });

      uint32_t tensor = kNone;
      for (const uint32_t edge : by_output) {
        const bool starts_tensor = tensor == kNone || edges[edge].output != edges[tensor].output;
        if (starts_tensor) {
          tensor = edge;
          all.push_back(tensor);
          outlet[tensor] = count_of_box[box];
          ++count_of_box[box];
        }
        of_edge[edge] = tensor;
      }
    }
  }

  std::vector<uint32_t> all;
  std::vector<uint32_t> of_edge;
  std::vector<uint32_t>
      outlet;  // of each tensor. If only outputs 1 and 4 of a box have edges, they are outlets 0 and 1
  std::vector<uint32_t> count_of_box;
};

class AreaSplitter {
 public:
  explicit AreaSplitter(const Scene& scene)
      : scene_(scene),
        tensors_(scene),
        piece_of_group_(scene.groups.size(), kNone),
        depths_(scene.groups.size() + 1),
        exit_counts_(scene.groups.size() + 1) {
    result_.areas.resize(scene.groups.size() + 1);
    for (uint32_t area = 1; area < depths_.size(); ++area) depths_[area] = depths_[area_around(area)] + 1;
  }

  SplitScene run() {
    for (BoxId box = 0; box < scene_.boxes.size(); ++box) add_box(box);
    for (const uint32_t tensor : tensors_.all) add_label(tensor);

    result_.path_starts.push_back(0);
    for (uint32_t edge = 0; edge < scene_.edges.size(); ++edge) {
      add_path(edge);
      result_.path_starts.push_back(result_.paths.size());
    }
    return std::move(result_);
  }

 private:
  struct WireStart {
    uint32_t area = 0;
    uint32_t piece = 0;
    uint32_t outlet = 0;
    uint32_t gate = kNone;
  };

  // The wire to a tag or a gate, which all the edges of a tensor share, and where they go on from.
  struct Passage {
    WireRef wire;
    WireStart beyond;
  };

  uint32_t area_around(uint32_t area) const { return area_inside(scene_.groups[group_around(area)].parent); }
  uint32_t area_of(BoxId box) const { return area_inside(scene_.boxes[box].group); }

  WireStart start_of(uint32_t tensor) const {
    const BoxId box = scene_.edges[tensor].from;
    return {.area = area_of(box), .piece = piece_of_box_[box], .outlet = tensors_.outlet[tensor]};
  }

  // The second piece of a pair gets the spot of the first. Any other keeps its own.
  uint32_t spot_in_pair(const Piece& piece, uint64_t pair) {
    const auto [first, is_first] = first_of_pair_.try_emplace(pair, piece);
    if (is_first || first->second.panel == piece.panel) return piece.spot;

    const uint32_t spot = first->second.spot;
    first_of_pair_.erase(first);
    return spot;
  }

  uint32_t add_piece(uint32_t area, Piece piece, std::optional<uint64_t> pair = {}) {
    Area& home = result_.areas[area];
    const auto new_spot = static_cast<uint32_t>(home.rows.size());
    piece.spot = new_spot;
    if (area == kOutermostArea && pair) piece.spot = spot_in_pair(piece, *pair);
    if (piece.spot == new_spot) home.rows.push_back(0);

    home.pieces.push_back(piece);
    return static_cast<uint32_t>(home.pieces.size() - 1);
  }

  WireRef add_wire(const WireStart& from, uint32_t to, uint32_t to_gate = kNone) {
    std::vector<Wire>& wires = result_.areas[from.area].wires;
    wires.push_back({.from = from.piece, .to = to, .outlet = from.outlet, .from_gate = from.gate, .to_gate = to_gate});
    return {.area = from.area, .wire = static_cast<uint32_t>(wires.size() - 1)};
  }

  void add_box(BoxId id) {
    const Box& box = scene_.boxes[id];
    const Piece piece{.kind = Piece::Kind::box, .index = id, .panel = box.seat.panel};
    piece_of_box_.push_back(add_piece(area_of(id), piece, box.seat.pair));
    add_groups(box.group);
  }

  // A group becomes a piece together with its first box, so an empty one never does.
  void add_groups(GroupId innermost) {
    GroupId id = innermost;
    while (id != kNoGroup && piece_of_group_[id] == kNone) {
      const Group& group = scene_.groups[id];
      const Piece piece{.kind = Piece::Kind::group, .index = id, .panel = group.seat.panel};
      piece_of_group_[id] = add_piece(area_inside(group.parent), piece, group.seat.pair);
      id = group.parent;
    }
  }

  // The label of a box's only tensor stands right after the box. Several need a tag each.
  void add_label(uint32_t tensor) {
    const Edge& edge = scene_.edges[tensor];
    if (edge.label.empty() && edge.port.empty()) return;

    const WireStart start = start_of(tensor);
    Piece& box = result_.areas[start.area].pieces[start.piece];
    if (tensors_.count_of_box[edge.from] == 1) {
      box.labelled_edge = tensor;
      return;
    }

    // The tags of paired boxes are pairs too. The 1 keeps their keys above all numbers that a Seat can hold.
    const uint64_t pair = key_of(box.spot + 1, start.outlet);
    const Piece piece{.kind = Piece::Kind::tag, .labelled_edge = tensor, .panel = box.panel};
    const uint32_t tag = add_piece(start.area, piece, pair);
    tags_[tensor] = {.wire = add_wire(start, tag), .beyond = {.area = start.area, .piece = tag}};
  }

  // Adds the passage to the present path.
  WireStart go_through(const Passage& passage) {
    result_.paths.push_back(passage.wire);
    return passage.beyond;
  }

  WireStart leave_box(uint32_t tensor) {
    const auto tag = tags_.find(tensor);
    return tag == tags_.end() ? start_of(tensor) : go_through(tag->second);
  }

  WireStart leave_area(const WireStart& from, uint32_t tensor) {
    const auto [known, is_new] = exits_.try_emplace(key_of(from.area, tensor));
    Passage& passage = known->second;
    if (is_new) {
      const uint32_t gate = add_piece(from.area, {.kind = Piece::Kind::exit});
      passage.wire = add_wire(from, gate);
      passage.beyond = {.area = area_around(from.area),
                        .piece = piece_of_group_[group_around(from.area)],
                        .outlet = exit_counts_[from.area],
                        .gate = gate};
      ++exit_counts_[from.area];
    }
    return go_through(passage);
  }

  WireStart enter_area(const WireStart& from, uint32_t area, uint32_t tensor) {
    const auto [known, is_new] = entries_.try_emplace(key_of(area, tensor));
    Passage& passage = known->second;
    if (is_new) {
      const uint32_t gate = add_piece(area, {.kind = Piece::Kind::entry});
      passage.wire = add_wire(from, piece_of_group_[group_around(area)], gate);
      passage.beyond = {.area = area, .piece = gate};
    }
    return go_through(passage);
  }

  // An edge goes out to the innermost area that holds both of its ends, and from there in to its reader.
  void add_path(uint32_t edge) {
    const uint32_t tensor = tensors_.of_edge[edge];
    const BoxId reader = scene_.edges[edge].to;

    WireStart start = leave_box(tensor);
    uint32_t around_reader = area_of(reader);
    std::vector<uint32_t> to_enter;  // the innermost first
    while (start.area != around_reader) {
      if (depths_[start.area] > depths_[around_reader]) {
        start = leave_area(start, tensor);
      } else {
        to_enter.push_back(around_reader);
        around_reader = area_around(around_reader);
      }
    }

    std::ranges::reverse(to_enter);
    for (const uint32_t area : to_enter) start = enter_area(start, area, tensor);
    result_.paths.push_back(add_wire(start, piece_of_box_[reader]));
  }

  const Scene& scene_;
  Tensors tensors_;
  SplitScene result_;
  std::vector<uint32_t> piece_of_box_;
  std::vector<uint32_t> piece_of_group_;
  std::vector<uint32_t> depths_;                       // of each area: how many frames are around it
  std::vector<uint32_t> exit_counts_;                  // of each area
  std::unordered_map<uint64_t, Piece> first_of_pair_;  // until the second comes
  std::unordered_map<uint32_t, Passage> tags_;         // by tensor
  std::unordered_map<uint64_t, Passage> exits_;        // by area and tensor
  std::unordered_map<uint64_t, Passage> entries_;      // by area and tensor
};

}  // namespace

SplitScene split_into_areas(const Scene& scene) { return AreaSplitter(scene).run(); }

}  // namespace mxviz::layout
