// Joins what makes a model invalid with the differences that were found at the same place.
#pragma once

#include <vector>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

// Which nodes of the first model stand for each node of the other.
class Counterparts {
 public:
  Counterparts(const Side& model, const Side& other, const std::vector<Match>& matches);

  // The likeliest, or for a node with no counterpart that of the node before it. kNoNode when there is none.
  NodeId of(NodeId other) const { return counterparts_[other]; }

 private:
  std::vector<NodeId> counterparts_;
};

void add_faults_of_files(Suspects& suspects, const Side& model, const Side& other, const Counterparts& counterparts);

}  // namespace mxviz::diff
