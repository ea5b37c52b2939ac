// What several families of layers share in naming and inferring.
#pragma once

#include <string>
#include <vector>

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::neural {

std::string contrib_names(std::string_view stem);  // "_contrib_<stem> _npx_<stem>"
// `data`, then each of the blank-separated `weights`.
std::vector<InputPort> data_and_weights(std::string_view weights);

// For a port that may have any of several shapes. One of which nothing is known takes the first.
void unify_one_of(ShapeContext& ctx, Port port, const std::vector<Shape>& shapes);

// For an input that may have any dtype, and has the data's unless something else says otherwise.
void type_like_data_by_default(ShapeContext& ctx, Port port);

}  // namespace mxviz::mxnet_ops::neural
