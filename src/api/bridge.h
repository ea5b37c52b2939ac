// From the modules' types to the public ones.
#pragma once

#include <vector>

#include "diag/finding.h"
#include "model/model.h"
#include "mxviz/model.h"

namespace mxviz {

struct Model::Loaded : model::Model {};

std::vector<Diagnostic> to_diagnostics(const Findings& findings);

// What `work` returns. Its failures leave as Error.
template <typename Work>
auto guarded(Work work) {
  try {
    return work();
  } catch (const Failure& failure) {
    throw Error(to_diagnostics(failure.findings));
  } catch (const Fault& fault) {
    throw Error(to_diagnostics({fault.finding}));
  }
}

}  // namespace mxviz
