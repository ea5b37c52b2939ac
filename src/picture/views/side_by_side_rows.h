// Sorts the nodes of two matched graphs into rows, so that both are folded alike.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "analysis/diff/result.h"
#include "analysis/infer/analysis.h"
#include "analysis/structure/fold.h"

namespace mxviz::views {

// Both are by side: 0 for the first model, 1 for the second.
using Graphs = std::array<const Graph*, 2>;
using NodesBySide = std::array<std::vector<NodeId>, 2>;

// What stands at one spot of both panels: one or more whole matches, of operators or of inputs.
struct MatchedRow {
  NodesBySide nodes;                    // ascending
  std::optional<structure::Part> part;  // when the first model's nodes are exactly one part of the fold
  bool is_folded = false;               // it holds a closed block
};

// Operators with no counterpart that make no difference, such as a Dropout that was left out, join a neighbour's row.
// `fold` is of the first graph; without one, nothing is closed.
std::vector<MatchedRow> matched_rows(const Graphs& graphs, std::span<const diff::Match> matches,
                                     const structure::BlockTree& tree, const structure::Fold* fold);

// The matches between a graph and its rewritten form, by the origins of the nodes.
std::vector<diff::Match> matches_by_origin(const Graph& graph, const Graph& rewritten, std::span<const Role> roles);

}  // namespace mxviz::views
