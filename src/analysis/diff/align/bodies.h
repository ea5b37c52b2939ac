// Compares the bodies of two Ifs, Loops or Scans, by aligning them as two whole forms.
#pragma once

#include "analysis/diff/align/comparer.h"

namespace mxviz::diff {

// Sets `bodies`, or `body_weights`, or neither. Null stands for a body that cannot be read, which equals none.
Aspects differences_of_bodies(const Form* model, const Form* other);

}  // namespace mxviz::diff
