#pragma once

#include <cstdint>

#include "base/graph/graph.h"
#include "formats/mxnet/symbol.h"
#include "formats/mxnet/symbol_json.h"

namespace mxviz::mxnet {

// Before this version a file had no nodes for auxiliary states.
inline constexpr int64_t kFirstVersionWithStates = 900;

// A node's name, op and attributes as today's MXNet would have written them.
Node upgraded_node(const FileNode& stored, int64_t version, const SymbolOptions& options);

}  // namespace mxviz::mxnet
