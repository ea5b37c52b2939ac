// TensorBoard nests nodes by the slashes in their names, so a node's path is where it lies among the blocks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/infer/analysis.h"

namespace mxviz::tensorboard {

// By node: "stage1/unit2/conv1/weight". Each is valid in TensorFlow, and is neither another's nor the name of a scope.
std::vector<std::string> node_paths(const Analysis& analysis);

// `name` with a `_` for each run of characters that a part of a path cannot hold.
std::string plain_name(std::string_view name);

}  // namespace mxviz::tensorboard
