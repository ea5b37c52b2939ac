// One row for each operator. The family files beside this one are tables of them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/graph/context.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::onnx_ops {

using Arrays = std::vector<Array>;

// The cost of evaluation, in steps of about a nanosecond. A multiply-add is one.
inline constexpr double kStepsPerNode = 2000;
inline constexpr double kStepsPerElement = 8;    // that is read or written
inline constexpr double kStepsPerFunction = 30;  // such as a power

struct Definition {
  std::string_view name;
  Family family;
  // "X:T W:T:weight B?:T:weight -> Y:T", as name:type:kind. A kind is a slot, `list` (one axis) or `single` (one
  // value).
  // `?` marks an optional port and `...` a repeated one.
  // A type is a dtype, a letter that ports share, `index` (int32 or int64), `*` (any), `@to` (the type code in that
  // attribute), or several of these with `|` between, of which the first that the node has applies.
  std::string_view ports;
  // "group:int=1 pads:ints size:int! mode:string=avg|max", where `!` marks a required one. `|` separates the only
  // values that it may have, of which the first is the default.
  std::string_view attributes;
  void (*infer)(ShapeContext&);
  // Called once inference has found every output's shape and dtype from the inputs' values.
  Arrays (*evaluate)(const NodeFacts&) = nullptr;
  // The outputs are made of the inputs of their own type, rearranged; so `evaluate` can move symbolic sizes as well.
  bool moves = false;
  void (*complete)(Node&) = nullptr;  // checks attributes, and adds the defaults that depend on others
  Dim (*macs)(const NodeFacts&) = nullptr;
  std::string (*detail)(const Node&) = nullptr;
  bool (*moves_when)(const Node&) = nullptr;  // in place of `moves`, where it depends on the node
  // What `evaluate` costs besides its `macs` and the elements that it reads and writes.
  double (*steps)(const NodeFacts&) = nullptr;
  // In place of `evaluate`, where the shapes and the cost show only on the way. Such a node is not folded.
  Arrays (*evaluate_metered)(const NodeFacts&, double& steps_left) = nullptr;
};
using Definitions = std::span<const Definition>;

Definitions control_operators();
Definitions elementwise_operators();
Definitions indexing_operators();
Definitions normalisation_operators();
Definitions product_operators();
Definitions reduction_operators();
Definitions resampling_operators();
Definitions reshaping_operators();
Definitions source_operators();
Definitions window_operators();

// Rules that several families share.
void like_first_input(ShapeContext& ctx);
Arrays reshape_first_input(const NodeFacts& node);
std::string axis_detail(const Node& node);
void require_at_least(const Node& node, std::string_view attribute, int64_t least);  // a number, or each of a list
// `operand` must stretch to `target` by NumPy's rule, without changing it.
void require_stretches_to(ShapeContext& ctx, const Shape& operand, const Shape& target, std::string_view what);
void require_rank_at_least(ShapeContext& ctx, int64_t least);  // of the first input
// For each axis of a tensor, whether `axes` has it. Throws Fault for one that is repeated or out of range.
std::vector<bool> axis_mask(const Ints& axes, int64_t rank);

}  // namespace mxviz::onnx_ops
