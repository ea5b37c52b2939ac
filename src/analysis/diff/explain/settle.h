#pragma once

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/size_search.h"

namespace mxviz::diff {

// Gives each suspect its ruling. An error needs a witness: what is certain by itself, numbers that differ, or one
// operator with other settings or weights that nothing close by undoes. May add a suspect for a size at which the two
// models part.
void settle(Suspects& suspects, const Side& model, const Side& other, const Comparer& comparer,
            const Alignment& alignment, SizeSearch& sizes);

}  // namespace mxviz::diff
