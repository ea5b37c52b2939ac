#include "mxviz/compare.h"

#include "api/bridge.h"
#include "diff/diff.h"

namespace mxviz::inline v1 {

Comparison compare(const Model& model, const Model& other) {
  const diff::Result result = guarded([&] {
    model.loaded_->require_comparable();
    other.loaded_->require_comparable();
    return diff::compare(model.loaded_->analysis, other.loaded_->analysis).result;
  });
  Comparison comparison{.weights_compared = result.weights_compared,
                        .findings = to_diagnostics(Findings(result.findings.begin(), result.findings.end()))};
  if (result.verdict == diff::Verdict::equivalent) comparison.verdict = Comparison::Verdict::equivalent;
  if (result.verdict == diff::Verdict::different) comparison.verdict = Comparison::Verdict::different;
  return comparison;
}

}  // namespace mxviz::inline v1
