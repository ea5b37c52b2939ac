#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/infer/facts.h"
#include "base/diag/finding.h"
#include "base/graph/graph.h"
#include "base/graph/producer.h"

namespace mxviz {

enum class Role : uint8_t {
  operation,  // not a variable
  input,
  label,
  parameter,
  auxiliary,  // a state that some operator changes, such as BatchNorm's moving mean
};

// What the user says of a variable. It beats the weights, which beat what the symbol file declares.
struct Given {
  std::optional<Shape> shape;
  MaybeDType dtype;
};
using Givens = std::map<NodeId, Given>;

// A graph with all that follows from it. Every command starts from one.
struct Analysis {
  Graph graph;
  Facts facts;
  std::vector<Role> roles;  // by node
  Findings findings;        // of inference, in data-flow order; callers add their own
  Producer producer;        // set when a model is loaded
};

// Infers forward and backward until nothing more follows. A conflict becomes a finding and leaves the node's outputs
// unknown, so nothing downstream is blamed for it. An input that nothing types is float32, and an input's sizes that
// stay unknown get fresh names, so that what does not depend on them is still found.
Analysis analyse(Graph graph, const Givens& givens = {});

// The variables that MXNet lists as auxiliary states, by node, whatever their role.
std::vector<bool> auxiliary_states(const Graph& graph);
// The nodes whose results end in nothing but label slots, as when a label is reshaped before its loss.
std::vector<bool> feeds_only_labels(const Graph& graph);

std::string kind_of(const Analysis& analysis, NodeId id);  // its operator, or for a variable its role: "input"

}  // namespace mxviz
