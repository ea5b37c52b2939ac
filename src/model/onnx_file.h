#pragma once

#include "diag/finding.h"
#include "graph/graph.h"
#include "io/input.h"

namespace mxviz::model {

// Adds to `findings` what is wrong with the file. Throws Failure when there is no graph to be had.
Graph read_onnx_file(const io::Input& input, Findings& findings);

}  // namespace mxviz::model
