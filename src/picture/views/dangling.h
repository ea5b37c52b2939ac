// A dangling input of an ONNX file names a tensor that nothing makes. The reader wires it to the likeliest producer,
// but a picture must show what the file says.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/graph/graph.h"
#include "picture/scene/scene.h"

namespace mxviz::views {

// What the file has at this input, if the graph has only a guess there.
std::optional<std::string> name_behind_guess(const Graph& graph, NodeId reader, size_t port);

Box missing_tensor_box(const std::string& name, GroupId group);

// The names that a dangling input could have had: "makes 'a0'", "to 'a3'".
std::vector<std::string> output_name_lines(const Node& producer);

}  // namespace mxviz::views
