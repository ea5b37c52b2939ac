// Where a tolerance would be unsound.
#pragma once

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// Marks the terms whose constants get no tolerance, because an error in the last place could grow there.
//
// That is so where a constant is compared or clipped to. It is also so on the way from exact numbers to an operator
// that jumps or is steep:
//   Floor(x / 3)    is not    Floor(x * 0.33333334)
//   Log(1 - x)      is not    Log(1 - 0.9999999 * x)
// It is not so after a layer, as in Floor(Conv(x) / 3). The runtime rounds the layer's sums in an order of its own,
// which moves the result as much. But in Floor(ArgMax(Conv(x)) / 3) the numbers are exact again.
//
// The outputs of a body may go on to such an operator outside it, or in the next round of a loop.
void mark_exact_terms(Form& form, bool is_body);

}  // namespace mxviz::diff
