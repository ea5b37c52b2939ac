// What is computed from absent weights alone is absent too, and is known by its recipe.
#pragma once

#include <vector>

#include "analysis/diff/form/rules/context.h"

namespace mxviz::diff {

// The node reads only constants, and at least one of them is absent: Neg(w), or w * 2.
bool is_made_of_absent_weights(const RuleContext& context);
// Of such a node.
std::vector<Recipe> recipes_of_outputs(const RuleContext& context);

// Of what the node makes of its inputs from `first_input` on, which are constants.
Recipe recipe_of_node(const RuleContext& context, size_t first_input = 0);

}  // namespace mxviz::diff
