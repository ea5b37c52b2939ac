#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/diag/finding.h"
#include "base/graph/graph.h"
#include "ops/mxnet_ops/registry.h"

namespace mxviz::mxnet {

inline constexpr int64_t kUnversioned = 800;  // the version of files from MXNet 0.8 and all before it, which name none

struct SymbolOptions {
  mxnet_ops::Registry operators = mxnet_ops::Registry::built_in();
  bool pooling_rounds_up = false;     // read Pooling without `pooling_convention` as MXNet 0.7 did
  std::set<std::string> extra_nodes;  // by name: read these too, after the others, though no head needs them
};

struct Symbol {
  Graph graph;        // what the heads need, in MXNet's listing order
  int64_t version;    // of the MXNet that wrote it, as 10901
  Findings findings;  // bad attributes and wiring, and unknown operators; such nodes are in the graph, with no rule
  std::vector<Node> unreachable;  // name, op and pointer only
};

// Reads symbol JSON of any generation. Throws Failure when there is no graph to be had: of kind `unusable` for text
// that is no symbol or is past a limit, of kind `model` for a cycle or an index out of range. Places are JSON pointers
// or, for broken JSON, excerpts from `source`.
Symbol read_symbol(std::string_view text, const std::string& source, const SymbolOptions& options = {});

}  // namespace mxviz::mxnet
