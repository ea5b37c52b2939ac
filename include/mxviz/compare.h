// Find where two models differ, or prove that they do not.
#pragma once

#include <cstdint>
#include <vector>

#include "mxviz/diagnostic.h"
#include "mxviz/model.h"

namespace mxviz::inline v1 {

struct Comparison {
  enum class Verdict : std::uint8_t {
    equivalent,  // every output was proven equal
    different,   // the errors among the findings say where
    undecided,   // no difference was found, but the findings name regions that are unproven
  };

  Verdict verdict = Verdict::undecided;
  bool weights_compared = false;     // false: some are absent, and the verdict covers structure only
  std::vector<Diagnostic> findings;  // in data-flow order
};

// What `mxviz diff` does. Either model may be MXNet or ONNX. Throws Error for an MXNet model that has errors.
MXVIZ_API Comparison compare(const Model& model, const Model& other);

}  // namespace mxviz::inline v1
