// A scene taken apart into levels: the outermost, and the inside of each group. Each is laid out by itself, and is
// one piece of the level around it. An edge becomes a series of wires, joined at ports on the frames that it crosses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "picture/scene/scene.h"

namespace mxviz::layout {

inline constexpr uint32_t kNone = UINT32_MAX;

struct Level {
  struct Piece {
    enum class Kind : uint8_t {
      box,
      group,
      tag,  // carries the label of one output of a box that has several
      entry,
      exit,
      departure,  // the two stubs of a wire that was cut
      arrival,
    };
    Kind kind = Kind::box;
    uint32_t index = kNone;     // of the box or group; for a stub, into `stub_edges`
    uint32_t labelled = kNone;  // the edge whose label stands after it
    uint32_t spot = 0;
    uint8_t panel = 0;
  };
  struct Wire {
    uint32_t from = 0, to = 0;
    uint32_t outlet = 0;
    uint32_t from_port = kNone, to_port = kNone;  // where the end is a group: a piece of that group's level
    uint32_t resumes = kNone;                     // where `to` is a departure: the wire that goes on from the arrival
  };

  std::vector<Piece> pieces;
  std::vector<Wire> wires;
  std::vector<uint32_t> rows;  // of each spot
  std::vector<std::vector<uint32_t>> stub_edges;
};

struct WireRef {
  uint32_t level = 0, wire = 0;
};

struct Levels {
  std::vector<Level> levels;  // the outermost, then one for each group
  std::vector<WireRef> steps;
  std::vector<size_t> first_step;

  static uint32_t inside(GroupId group) { return group == kNoGroup ? 0 : group + 1; }
  std::span<const WireRef> wires_of(size_t edge) const {
    return std::span(steps).subspan(first_step[edge], first_step[edge + 1] - first_step[edge]);
  }
};

Levels split_into_levels(const Scene& scene);

// Gives each spot its row, and cuts the wires that would be too long or would lead backwards.
void assign_rows(Levels& levels);

// With two panels: pieces that have no pair share a spot when they stand in one row and lead to the same spot.
void pair_lone_spots(Level& level);

}  // namespace mxviz::layout
