// Joins a weights file to a graph.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/infer/analysis.h"
#include "formats/weights/weights.h"

namespace mxviz::model {

// Throws Failure. `was_asked_for` is false for a file that was found beside the model.
weights::Entries read_weights_file(const io::Input& input, bool was_asked_for);

// Gives each variable the array of its name as its value. Returns the positions of the entries that found no variable.
std::vector<size_t> bind(const weights::Entries& entries, Graph& graph);

// Why no entry at all found its variable; nothing when the model needs no weights.
std::optional<Finding> explain_unmatched(const weights::Entries& entries, const std::string& source,
                                         const Analysis& analysis);

bool needs_weights(Role role);

}  // namespace mxviz::model
