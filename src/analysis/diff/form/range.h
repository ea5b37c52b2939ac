// Bounds on a term's elements. They show that the Relu in Relu(Sigmoid(x)) does nothing, and they keep the inputs of a
// trial to what can really occur.
#pragma once

#include <deque>

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// `earlier_terms` has its operands, with their ranges.
Range range_of(const Term& term, const std::deque<Term>& earlier_terms);

}  // namespace mxviz::diff
