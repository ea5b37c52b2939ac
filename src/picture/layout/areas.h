// A scene taken apart into areas: the outermost, and the inside of each group. Each area is laid out by itself, and is
// one piece of the area around it. An edge becomes a series of wires, joined at gates on the frames that it crosses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "picture/scene/scene.h"

namespace mxviz::layout {

inline constexpr uint32_t kNone = UINT32_MAX;

// Anything that a wire starts or ends at.
struct Piece {
  enum class Kind : uint8_t {
    box,
    group,
    tag,        // carries the label of one output of a box that has several
    entry,      // the gate through which a tensor comes into the area
    exit,       // the gate through which a tensor leaves it
    departure,  // the stub at which a cut wire stops: "to conv9"
    arrival,    // the stub from which it goes on: "from mask"
  };

  Kind kind = Kind::box;
  uint32_t index = kNone;          // of the box or group; for a stub, into Area::stub_edges
  uint32_t labelled_edge = kNone;  // the edge whose label stands after the piece
  uint32_t spot = 0;               // its place in a row. Pieces of two panels may share one
  uint8_t panel = 0;
};

// The part of an edge that lies in one area.
struct Wire {
  uint32_t from = 0;  // a piece, like `to`
  uint32_t to = 0;
  uint32_t outlet = 0;         // which of the tensors that leave `from` it carries
  uint32_t from_gate = kNone;  // where `from` is a group: a piece of that group's area
  uint32_t to_gate = kNone;    // the same for `to`
  uint32_t rest = kNone;       // where `to` is a departure: the wire that goes on from the arrival
};

struct Area {
  std::vector<Piece> pieces;
  std::vector<Wire> wires;
  std::vector<uint32_t> rows;                     // of each spot
  std::vector<std::vector<uint32_t>> stub_edges;  // the edges that each stub stands for
};

// Areas are numbered: the outermost, and then one for each group.
inline constexpr uint32_t kOutermostArea = 0;
inline uint32_t area_inside(GroupId group) { return group == kNoGroup ? kOutermostArea : group + 1; }
inline GroupId group_around(uint32_t area) { return area == kOutermostArea ? kNoGroup : area - 1; }

struct WireRef {
  uint32_t area = 0;
  uint32_t wire = 0;
};

struct SplitScene {
  size_t edge_count() const { return path_starts.size() - 1; }

  // The wires of an edge, from its start to its end.
  std::span<const WireRef> path_of(size_t edge) const {
    return std::span(paths).subspan(path_starts[edge], path_starts[edge + 1] - path_starts[edge]);
  }

  std::vector<Area> areas;
  std::vector<WireRef> paths;       // of all edges, one after another
  std::vector<size_t> path_starts;  // of each edge in `paths`, and then the end of the last
};

// Every spot is still in row 0.
SplitScene split_into_areas(const Scene& scene);

}  // namespace mxviz::layout
