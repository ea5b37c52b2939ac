// What a diff found, as data. Reports and pictures only read it.
// Node ids are those of the two graphs as the user gave them; `other_` is the second.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/diag/finding.h"
#include "base/graph/graph.h"

namespace mxviz::diff {

enum class Verdict : uint8_t {
  equivalent,  // every output was proven equal
  different,   // some finding is an error, and each error has a witness
  undecided,   // no difference was found, but some region is unproven
};

constexpr std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::equivalent) return "equivalent";
  return verdict == Verdict::different ? "different" : "undecided";
}

// Nodes that do one job in both models, in ascending order. A side is empty where it has no counterpart: a Dropout
// that the exporter left out, or a missing layer.
struct Match {
  enum class State : uint8_t {
    equal,
    different,  // an error names one of these nodes
    undecided,
  };
  std::vector<NodeId> nodes;
  std::vector<NodeId> other_nodes;
  State state = State::equal;
};

inline constexpr std::string_view kUnproven = "unproven";  // the code of what makes a verdict `undecided`

// One thing that the two models disagree on: {"bias", "2", "1"}.
struct Contrast {
  std::string subject;
  std::string value;
  std::string other_value;
};

// `node_ids` and `other_node_ids` say where it is, culprit first. A remark on the whole comparison has neither.
struct Difference : Finding {
  std::vector<Contrast> contrasts;
  std::string defect;  // the known exporter defect that this is, if any: "lrn-bias"
  // From 1, as reports and pictures show it. Repeats of one fault share a number; notes have 0.
  size_t number = 0;
  TensorRef other_meant{};  // for a dangling input of the other model: the tensor that it should have named
};

struct Result {
  Verdict verdict = Verdict::undecided;
  bool weights_compared = true;  // false: some are absent, and the verdict covers structure only
  // Every operator and input of either graph is in exactly one; weights and labels are in none. The order is a
  // data-flow order of the first graph, and of the second too as far as the two agree.
  std::vector<Match> matches;
  std::vector<Difference> findings;  // in data-flow order
};

}  // namespace mxviz::diff
