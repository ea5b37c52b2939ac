#include "picture/layout/levels.h"

#include <algorithm>
#include <unordered_map>

#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

uint64_t key_of(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

class LevelSplitter {
  using Kind = Level::Piece::Kind;

 public:
  explicit LevelSplitter(const Scene& scene)
      : scene_(scene),
        piece_of_group_(scene.groups.size(), kNone),
        depths_(scene.groups.size() + 1),
        exit_counts_(scene.groups.size() + 1) {
    result_.levels.resize(scene.groups.size() + 1);
    for (uint32_t level = 1; level < depths_.size(); ++level) depths_[level] = depths_[around(level)] + 1;
  }

  Levels run() {
    for (BoxId id = 0; id < scene_.boxes.size(); ++id) add_box(id);
    find_tensors();
    for (const uint32_t tensor : tensors_) {
      if (has_label(tensor)) add_label(tensor);
    }
    for (uint32_t edge = 0; edge < scene_.edges.size(); ++edge) {
      result_.first_step.push_back(result_.steps.size());
      trace(edge);
    }
    result_.first_step.push_back(result_.steps.size());
    return std::move(result_);
  }

 private:
  // Where a wire can start.
  struct Source {
    uint32_t level = 0, piece = 0, outlet = 0, port = kNone;
  };
  // A wire that all the edges of a tensor share, and where they go on from.
  struct Passage {
    WireRef wire;
    Source beyond;
  };

  uint32_t around(uint32_t level) const { return Levels::inside(scene_.groups[level - 1].parent); }
  uint32_t level_of(BoxId box) const { return Levels::inside(scene_.boxes[box].group); }
  const Level::Piece& piece_at(const Source& source) const { return result_.levels[source.level].pieces[source.piece]; }

  uint32_t add_piece(uint32_t level, Level::Piece piece, std::optional<uint64_t> pair = {}) {
    Level& home = result_.levels[level];
    piece.spot = static_cast<uint32_t>(home.rows.size());
    if (level == 0 && pair) {
      const auto [first, is_first] = first_of_pair_.try_emplace(*pair, piece);
      if (!is_first && first->second.panel != piece.panel) {
        piece.spot = first->second.spot;
        first_of_pair_.erase(first);
      }
    }
    if (piece.spot == home.rows.size()) home.rows.push_back(0);
    home.pieces.push_back(piece);
    return static_cast<uint32_t>(home.pieces.size() - 1);
  }

  void add_box(BoxId id) {
    const Box& box = scene_.boxes[id];
    piece_of_box_.push_back(add_piece(level_of(id), {Kind::box, id, kNone, 0, box.seat.panel}, box.seat.pair));
    for (GroupId group = box.group; group != kNoGroup && piece_of_group_[group] == kNone;) {
      const Group& frame = scene_.groups[group];
      piece_of_group_[group] =
          add_piece(Levels::inside(frame.parent), {Kind::group, group, kNone, 0, frame.seat.panel}, frame.seat.pair);
      group = frame.parent;
    }
  }

  // Each tensor goes by its first edge. Its outlet is its place among the outputs of its box that have edges.
  void find_tensors() {
    const std::vector<Edge>& edges = scene_.edges;
    const Buckets leaving(scene_.boxes.size(), edges.size(), [&](size_t edge) { return edges[edge].from; });
    tensor_of_.resize(edges.size());
    outlet_of_.resize(edges.size());
    tensor_counts_.resize(scene_.boxes.size());
    std::vector<uint32_t> sorted;
    for (BoxId box = 0; box < scene_.boxes.size(); ++box) {
      sorted.assign(leaving[box].begin(), leaving[box].end());
      std::ranges::sort(sorted, {}, [&](uint32_t edge) { return std::pair(edges[edge].output, edge); });
      uint32_t tensor = kNone;
      for (const uint32_t edge : sorted) {
        if (tensor == kNone || edges[edge].output != edges[tensor].output) {
          tensor = edge;
          outlet_of_[tensor] = tensor_counts_[box]++;
          tensors_.push_back(tensor);
        }
        tensor_of_[edge] = tensor;
      }
    }
  }

  bool has_label(uint32_t tensor) const {
    return !scene_.edges[tensor].label.empty() || !scene_.edges[tensor].port.empty();
  }

  Source outlet_for(uint32_t tensor) const {
    const BoxId box = scene_.edges[tensor].from;
    return {level_of(box), piece_of_box_[box], outlet_of_[tensor]};
  }

  // The label of a box's only tensor stands right after the box. Several need a tag each.
  void add_label(uint32_t tensor) {
    const Source box = outlet_for(tensor);
    if (tensor_counts_[scene_.edges[tensor].from] == 1) {
      result_.levels[box.level].pieces[box.piece].labelled = tensor;
      return;
    }
    const Level::Piece owner = piece_at(box);
    const uint32_t tag =
        add_piece(box.level, {Kind::tag, kNone, tensor, 0, owner.panel}, key_of(owner.spot + 1, box.outlet));
    tags_[tensor] = {add_wire(box, tag), {box.level, tag}};
  }

  WireRef add_wire(const Source& from, uint32_t to, uint32_t to_port = kNone) {
    auto& wires = result_.levels[from.level].wires;
    wires.push_back({from.piece, to, from.outlet, from.port, to_port});
    return {from.level, static_cast<uint32_t>(wires.size() - 1)};
  }

  template <class Make>
  Source pass(std::unordered_map<uint64_t, Passage>& passages, uint32_t level, uint32_t tensor, Make make) {
    const auto [passage, is_new] = passages.try_emplace(key_of(level, tensor));
    if (is_new) passage->second = make();
    result_.steps.push_back(passage->second.wire);
    return passage->second.beyond;
  }

  Source leave_box(uint32_t tensor) {
    const auto tag = tags_.find(tensor);
    if (tag == tags_.end()) return outlet_for(tensor);
    result_.steps.push_back(tag->second.wire);
    return tag->second.beyond;
  }

  Source leave_group(const Source& from, uint32_t tensor) {
    return pass(exits_, from.level, tensor, [&] {
      const uint32_t port = add_piece(from.level, {Kind::exit});
      return Passage{add_wire(from, port),
                     {around(from.level), piece_of_group_[from.level - 1], exit_counts_[from.level]++, port}};
    });
  }

  Source enter_group(const Source& from, uint32_t level, uint32_t tensor) {
    return pass(entries_, level, tensor, [&] {
      const uint32_t port = add_piece(level, {Kind::entry});
      return Passage{add_wire(from, piece_of_group_[level - 1], port), {level, port}};
    });
  }

  void trace(uint32_t edge) {
    const uint32_t tensor = tensor_of_[edge];
    const BoxId target = scene_.edges[edge].to;
    Source source = leave_box(tensor);
    std::vector<uint32_t> to_enter;
    for (uint32_t level = level_of(target); level != source.level;) {
      if (depths_[source.level] > depths_[level]) {
        source = leave_group(source, tensor);
      } else {
        to_enter.push_back(level);
        level = around(level);
      }
    }
    for (; !to_enter.empty(); to_enter.pop_back()) source = enter_group(source, to_enter.back(), tensor);
    result_.steps.push_back(add_wire(source, piece_of_box_[target]));
  }

  const Scene& scene_;
  Levels result_;
  std::vector<uint32_t> piece_of_box_, piece_of_group_;
  std::vector<uint32_t> depths_, exit_counts_;  // of each level
  std::vector<uint32_t> tensors_;
  std::vector<uint32_t> tensor_of_, outlet_of_;  // of each edge
  std::vector<uint32_t> tensor_counts_;          // of each box
  std::unordered_map<uint64_t, Level::Piece> first_of_pair_;
  std::unordered_map<uint64_t, Passage> tags_, exits_, entries_;
};

}  // namespace

Levels split_into_levels(const Scene& scene) { return LevelSplitter(scene).run(); }

}  // namespace mxviz::layout
