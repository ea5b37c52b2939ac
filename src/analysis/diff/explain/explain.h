// Finds the causes of what differs in an alignment. None of this is part of the proof.
#pragma once

#include "analysis/diff/aligned.h"
#include "analysis/diff/explain/suspect.h"

namespace mxviz::diff {

// In the order of the pairs. If any pair differs, at least one suspect is more than a remark.
Suspects explain(const Aligned& models);

}  // namespace mxviz::diff
