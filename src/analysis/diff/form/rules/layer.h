// What the rules for convolutions and products share. A layer is such a term whose second operand is constant weights.
#pragma once

#include "analysis/diff/form/rules/context.h"

namespace mxviz::diff {

// A constant of known shape. One number that fills a huge shape is not, since a comparison would visit each element.
bool can_be_weights(const Builder& terms, const Operand& x);

// Adds `term` as a layer whose output channels lie along `channel_axis` of `result`. Then adds `bias`, if it is
// present.
Operand add_layer(const RuleContext& context, Term term, const Shape& result, int64_t channel_axis,
                  const Operand& bias = {});

}  // namespace mxviz::diff
