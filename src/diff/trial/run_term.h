// Computes one term on numbers.
#pragma once

#include <optional>
#include <span>

#include "diff/form/form.h"

namespace mxviz::diff {

// A named dimension is taken to be a small number. Throws Fault for a size that is not known.
Ints trial_sizes(const Shape& shape);

// About how many steps run_term takes. Throws Fault where a size is not known.
double cost_of(const Term& term);
double cost_of(const Operand& operand);  // of reading it

// The first output. `inputs` have the shapes in which the term sees them, with floats as float64; a layer's weights
// are taken from `form`. None when the term cannot be computed.
std::optional<Array> run_term(const Form& form, const Term& term, std::span<const std::optional<Array>> inputs);

}  // namespace mxviz::diff
