// The one count of parameters, for the summary and for pictures.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "analysis/infer/analysis.h"

namespace mxviz {

// Numbers of elements. One is unknown where a shape is, or where the reader could not see what a node holds.
struct Held {
  Dim parameters = 0;
  Dim auxiliary = 0;
};

// Counts the arrays that nodes hold, each once: variables of one name and shape are one array.
class HeldArrays {
 public:
  HeldArrays(const Graph& graph, const Facts& facts) : graph_(graph), facts_(facts) {}

  // What the node adds to those that were counted before it. A variable holds its own array, and an operator those in
  // its attributes and subgraphs.
  Held count(NodeId id, Role role);

 private:
  Held count_variable(NodeId id, Role role);
  Held count_subgraphs(NodeId id) const;

  const Graph& graph_;
  const Facts& facts_;
  std::set<std::pair<std::string_view, std::string>> counted_;
};

}  // namespace mxviz
