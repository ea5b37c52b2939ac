// Gives each suspect its ruling. An error needs a witness, which is one of these:
//
//   a cause that is certain by itself     an output of another shape
//   numbers that differ                   Relu against Abs
//   a setting that nothing nearby undoes  one weight in a million that is off, though numbers hardly show it
#pragma once

#include "analysis/diff/aligned.h"
#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/sizes/size_search.h"

namespace mxviz::diff {

// May add a suspect for a size at which the two models differ.
void settle(Suspects& suspects, const Aligned& models, SizeSearch& sizes);

}  // namespace mxviz::diff
