#include "analysis/diff/align/maps.h"

#include <algorithm>

namespace mxviz::diff {
namespace {

// An absent bias counts as the same as any bias, but not as the same as none.
bool only_one_has_bias(const Term& a, const Term& b) {
  const auto has_absent_bias = [](const Term& layer) { return layer.affine.shift.empty(); };
  const auto has_no_bias = [](const Term& layer) { return layer.stages.empty(); };
  if (a.affine.channels <= 1) return false;
  return (has_absent_bias(a) && has_no_bias(b)) || (has_absent_bias(b) && has_no_bias(a));
}

bool same_stages(const std::vector<Stage>& a, const std::vector<Stage>& b, bool may_be_folded) {
  if (a.size() != b.size()) return may_be_folded;
  return std::ranges::equal(a, b, same_step, &Stage::affine, &Stage::affine);
}

}  // namespace

bool lacks_weights(const Form& form, const Term& term) {
  if (!term.affine.is_known() || !term.has_known_scales()) return true;
  return term.is_layer() && !form[term.operands[1]].value;
}

Recipe recipe_as_read(const Form& form, const Term& reader, const Operand& operand) {
  const Recipe stored = form[operand].recipe;
  if (!reader.weights_transposed || stored == kNoRecipe) return stored;
  return transposed(stored, operand.shape[1], operand.shape[0]);
}

bool same_recipe(Recipe a, Recipe b) { return a == kNoRecipe || b == kNoRecipe || a == b; }

bool same_step(const Affine& a, const Affine& b) { return same_affine(a, b) && same_recipe(a.recipe, b.recipe); }

bool same_map(const Form& model, const Term& a, const Form& other, const Term& b) {
  if (!same_shift(a.affine, b.affine)) return false;
  if (a.is_layer() ? only_one_has_bias(a, b) : !same_scale(a.affine, b.affine)) return false;

  const bool first_lacks_weights = lacks_weights(model, a);
  const bool second_lacks_weights = lacks_weights(other, b);
  if (!first_lacks_weights && !second_lacks_weights) {
    // `same_shift` allows for the rounding of large summands, but only folding causes that. x + 1e6 - 1e6 and
    // x + 1e6 - 999999.995 have the same stages, so neither was folded, and they differ.
    const bool one_was_folded = a.stages.size() != b.stages.size();
    return one_was_folded || !shifts_lie_apart(a.affine, b.affine);
  }

  // An absent bias on the rows is not one on the columns. A side that has its numbers may have one for all channels.
  const bool has_one_number = a.affine.is_uniform() || b.affine.is_uniform();
  if (!a.is_layer() && !has_one_number && !a.affine.same_channels(b.affine)) return false;

  // Absent numbers cannot be multiplied out, so the stages are compared one by one. A side that has its weights may
  // have fewer stages, because an optimiser can fold a BatchNorm into them. A side that has none cannot.
  const bool may_be_folded = first_lacks_weights != second_lacks_weights;
  return same_recipe(a.affine.recipe, b.affine.recipe) && same_stages(a.stages, b.stages, may_be_folded) &&
         same_stages(a.input_stages, b.input_stages, may_be_folded);
}

}  // namespace mxviz::diff
