// The second model of a comparison.
#pragma once

#include <optional>
#include <string>

#include "cli/console.h"
#include "diff/diff.h"
#include "model/model.h"

namespace mxviz::cli {

// Loads the model at `path` and compares `model` with it. It takes its input shapes from `model`, and is cut at the
// same tensors if `request` has heads and it has those too. Shows the warnings of both.
// Throws Failure when either is an MXNet model with errors.
diff::Comparison compare_with(const model::Model& model, const model::Request& request, const std::string& path,
                              const std::optional<std::string>& params, const Console& console);

}  // namespace mxviz::cli
