// Compares the Affine maps of two terms, also where their weights are absent.
#pragma once

#include "analysis/diff/form/form.h"

namespace mxviz::diff {

// The weights of a layer, or the numbers of a map.
bool lacks_weights(const Form& form, const Term& term);

// The recipe of an operand, as `reader` sees it: MatMul(x, w) reads the Transpose of what Gemm(x, w, transB=1) reads.
Recipe recipe_as_read(const Form& form, const Term& reader, const Operand& operand);
// A constant that has a value has no recipe, and may be any absent one.
bool same_recipe(Recipe a, Recipe b);

// For the maps of two stages.
bool same_step(const Affine& a, const Affine& b);

// Leaves out a layer's scale, which is compared together with its weights.
bool same_map(const Form& model, const Term& a, const Form& other, const Term& b);

}  // namespace mxviz::diff
