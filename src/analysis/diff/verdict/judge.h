// From an alignment to the result: gathers the suspects, has each one settled, and gives the verdict.
#pragma once

#include "analysis/diff/aligned.h"
#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/result.h"

namespace mxviz::diff {

// `earlier` are the suspects that were found before the alignment.
Result judge(const Aligned& models, Suspects earlier);

}  // namespace mxviz::diff
