// A quick way to rule out terms whose numbers differ. Of 5,000 convolutions that read one tensor, each is then compared
// with one or two of the other model's, and not with all.
//
// A hash would not do, because equal terms may differ by rounding. A sum of their numbers differs only a little.
#pragma once

#include "analysis/diff/align/comparer.h"

namespace mxviz::diff {

struct Checksum {
  double sum = 0;     // of a few of the term's numbers
  double margin = 0;  // how far away the sum of an equal term may be
};

// `form` is one of the comparer's two, and has the term.
Checksum checksum_of(const Comparer& comparer, const Form& form, const Term& term);

}  // namespace mxviz::diff
