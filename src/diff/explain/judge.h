#pragma once

#include "diff/align/alignment.h"
#include "diff/explain/suspect.h"
#include "diff/result.h"
#include "diff/side.h"

namespace mxviz::diff {

// The findings, the matches and the verdict. `earlier` are the suspects that were found before the alignment.
Result judge(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment,
             Suspects earlier);

}  // namespace mxviz::diff
