#pragma once

#include <optional>
#include <string>

#include "base/graph/graph.h"

namespace mxviz::model {

struct Guess {
  TensorRef tensor;
  std::string cause;  // of the miss; empty for a plain slip
};

// The tensor that someone who typed `word`, which names none, most likely wants.
std::optional<Guess> guess_tensor(const Graph& graph, const std::string& word);

}  // namespace mxviz::model
