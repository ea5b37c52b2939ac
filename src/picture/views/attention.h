// Finds softmax(queries × keys) × values among the operators of a block.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "picture/views/subject.h"

namespace mxviz::views {

struct Attention {
  std::optional<int64_t> heads;  // when the attributes or the shapes tell
};

// One for each softmax between two such products. It takes time in proportion to the square of `nodes`.
std::vector<Attention> attentions_in(const Subject& subject, std::span<const NodeId> nodes);

}  // namespace mxviz::views
