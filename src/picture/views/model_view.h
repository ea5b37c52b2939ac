// The picture of one model.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/infer/analysis.h"
#include "picture/scene/scene.h"
#include "picture/views/finishing.h"

namespace mxviz::views {

inline constexpr size_t kUsualBoxes = 50;
inline constexpr size_t kUsualPathBoxes = 14;

struct ModelView {
  std::optional<size_t> boxes = kUsualBoxes;  // folded to about so many; without it, every operator has its own
  std::vector<std::string> opened;            // blocks and nodes, by the names that a picture shows
  bool show_weights = false;                  // as boxes of their own
  std::optional<size_t> rows;                 // about the most boxes on one path, without inputs and outputs
  Finishing finishing;
};

// Throws Failure when a name in `opened` or `finishing` is not in the model.
Scene model_scene(const Analysis& analysis, const ModelView& view);

// The operators up to `depth` steps before and after `centre`, unfolded.
Scene neighbourhood_scene(const Analysis& analysis, NodeId centre, size_t depth, bool show_weights);

}  // namespace mxviz::views
