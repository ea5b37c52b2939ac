// What a poster could show: outlines of the whole model, coarse and fine, and insets of the blocks that they leave
// closed. plan.h chooses among them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "picture/poster/diagram.h"

namespace mxviz::poster {

// Equal for blocks with the same operators and wiring, which one inset can stand for.
using BlockKind = uint64_t;

// Blocks of one kind in a closed box.
struct Occurrence {
  BoxId box = 0;
  BlockKind kind = 0;
  double times = 1;
  bool fills_box = false;  // the box holds nothing else
};

struct Sketch {
  Chart chart;
  std::vector<Diagram> diagrams;
  std::vector<Occurrence> occurrences;
  double hidden = 0;              // how much its closed boxes keep from the reader, from 0 to 1 for the whole model
  bool hides_background = false;  // some reshapes are in boxes that do not name them
};

struct Inset {
  Sketch sketch;
  PlacedText caption;  // without the inset's letter, but with room for it
  double shows = 0;    // how much less is hidden for each block that it stands for
};

struct Sketches {
  std::vector<Sketch> outlines;
  std::map<BlockKind, Inset> insets;
  size_t fewest_boxes = 0;  // a poster with fewer says too little
};

}  // namespace mxviz::poster
