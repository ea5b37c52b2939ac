// The ways in which a lowering repeats a step.
#pragma once

#include <functional>
#include <string_view>

#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops {

// For a lowering that writes about `nodes_each` nodes for each of `count` things, named by `what` ("layers").
// Returns the count, or blocks the export if that would make it huge.
int64_t unrolled(int64_t count, std::string_view what, int64_t nodes_each);

// An ONNX Loop of `count` steps. `step` gets its index and the state, and returns a new state of the same shapes.
Exprs loop(const Dim& count, const Exprs& start, const std::function<Exprs(const Expr&, const Exprs&)>& step);

// An ONNX Scan. `step` gets the states and then one entry of each sequence, and returns the new states and then
// `stacked` more values. The result is the last states and then those values, stacked.
Values scan(Emitter& out, const Values& states, const Values& sequences, size_t stacked, bool backwards,
            std::function<Values(const Values&)> step);

}  // namespace mxviz::mxnet_ops
