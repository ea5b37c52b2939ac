// Small steps that several families of layers share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::neural {

std::string contrib_names(std::string_view stem);  // "_contrib_<stem> _npx_<stem>"
// `data`, then each of the blank-separated `weights`.
std::vector<InputPort> data_and_weights(std::string_view weights);

// For a port that may have any of several shapes. One of which nothing is known takes the first.
void unify_one_of(ShapeContext& ctx, Port port, const std::vector<Shape>& shapes);
// The first `count` inputs are joined along `axis` into the first output, whose shape is returned.
Shape infer_concatenation(ShapeContext& ctx, size_t count, int64_t axis);
void unify_all_types(ShapeContext& ctx, DType dtype);

// For an input that may have any dtype, and has the data's unless something else says otherwise.
void type_like_data_by_default(ShapeContext& ctx, Port port);

// The shape of an input, for a lowering that needs its rank.
Shape ranked_input(const Emitter& out, size_t index);
double lowest_of(DType dtype);  // of a floating-point type

// A vector as a tensor that broadcasts along `axis` of one with `rank` axes.
Value along_axis(Emitter& out, Value vector, int64_t axis, int64_t rank);
Value with_scalar(Emitter& out, std::string op, Value value, double scalar);
Value with_size(Emitter& out, std::string op, Value value, const Dim& size);  // in the value's dtype
Value sum_over(Emitter& out, Value value, const Ints& axes, bool keep_axes);
// Pads the last axes: `before` and `after` have one entry for each.
Value pad_last_axes(Emitter& out, Value value, const Ints& before, const Ints& after, double fill = 0);

// An ONNX Scan. `step` gets the states and then one entry of each sequence, and returns the new states and then
// `stacked` more values. The result is the last states and then those values, stacked.
Values scan(Emitter& out, const Values& states, const Values& sequences, size_t stacked, bool backwards,
            std::function<Values(const Values&)> step);

}  // namespace mxviz::mxnet_ops::neural
