#pragma once

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/result.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

// The findings, the matches and the verdict. `earlier` are the suspects that were found before the alignment.
Result judge(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment,
             Suspects earlier);

}  // namespace mxviz::diff
