// How the inputs of If, Loop and Scan reach their subgraphs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/graph/graph.h"

namespace mxviz::onnx_ops {

size_t subgraph_named(const Node& node, std::string_view name);  // throws Fault when there is none
size_t first_capture(const Node& node, size_t subgraph);         // among the node's inputs
size_t carried_count(const Node& loop);
size_t state_count(const Node& scan);
int64_t scan_setting(const Node& scan, std::string_view attribute, size_t index);  // an axis or a direction

}  // namespace mxviz::onnx_ops
