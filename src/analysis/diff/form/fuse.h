// The rewrites that have to wait until the whole form is built, because they depend on what reads a term.
#pragma once

#include "analysis/diff/form/form.h"
#include "base/diag/limits.h"

namespace mxviz::diff {

// Joins Affine maps to their neighbours. Call it after mark_exact_terms.
//   (x + 1) * 2        becomes one map
//   Conv(x) * 2 + 1    becomes one layer, with that map as its `affine`
//   Conv(x * 2)        becomes one layer, with 2 as its `input_scale`
void fuse_affine_maps(Form& form, limits::Budget& number_budget);

// Concat(a, Concat(b, c)) becomes Concat(a, b, c), if nothing else reads the inner one.
void flatten_concats(Form& form);

}  // namespace mxviz::diff
