#pragma once

#include <string>
#include <vector>

#include "analysis/model/model.h"

namespace mxviz::cost {

// Each figure is unknown where a size or an operator is.
struct Layer {
  NodeId node;
  Dim parameters, auxiliary;  // elements; a shared variable counts at its first reader
  Dim macs;
  Dim activation_bytes;  // of its visible outputs
};

struct Total {
  Dim known = 0;                     // the sum of what is known
  std::vector<std::string> lacking;  // the nodes that are not in it

  Dim whole() const { return lacking.empty() ? known : Dim(); }
};

struct Summary {
  std::vector<Layer> layers;  // the inputs and the operations
  Total parameters, auxiliary, macs, activation_bytes;
  Findings findings;  // about totals that lack something
};

Summary summarise(const model::Model& model);

}  // namespace mxviz::cost
