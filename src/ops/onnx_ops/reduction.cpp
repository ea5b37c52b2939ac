#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops {
namespace {

using Operands = std::span<const double>;

// For each axis, whether it is reduced.
std::optional<std::vector<bool>> reduced_axes(const NodeFacts& node) {
  const int64_t rank = node.shape(In(0)).rank();
  if (const auto* axis = find_value<int64_t>(node.node().attributes, "axis")) return axis_mask({*axis}, rank);
  const std::optional<Ints> axes = node.has(In(1)) ? integers_of(node.facts(In(1))) : ints_of(node.node(), "axes");
  if (!axes) return std::nullopt;
  const auto* none_by_default = find_value<int64_t>(node.node().attributes, "noop_with_empty_axes");
  return axes->empty() ? std::vector<bool>(rank, !none_by_default || *none_by_default == 0) : axis_mask(*axes, rank);
}

void infer_reduction(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  if (!data.has_rank()) return;
  const bool keeps = int_of(ctx.node(), "keepdims") != 0;
  if (keeps) ctx.ranked(Out(), data.rank());
  const std::optional<std::vector<bool>> reduced = reduced_axes(ctx);
  if (!reduced) return;
  Dims dims;
  for (int64_t axis = 0; axis < data.rank(); ++axis) {
    if (!(*reduced)[axis] || keeps) dims.push_back((*reduced)[axis] ? 1 : data[axis]);
  }
  ctx.unify(Out(), dims);

  const std::optional<Dims>& sizes = ctx.facts(In(0)).elements;
  if (ctx.node().op == "ReduceProd" && sizes && data.rank() == 1 && reduced->front()) {
    if (!std::ranges::all_of(*sizes, &Dim::is_number)) ctx.set_elements(Out(), {product(*sizes)});
  }
}

double sum_of(Operands operands) { return std::accumulate(operands.begin(), operands.end(), 0.0); }
double mean_of(Operands operands) { return sum_of(operands) / static_cast<double>(operands.size()); }
double product_of(Operands operands) {
  return std::accumulate(operands.begin(), operands.end(), 1.0, std::multiplies<>());
}
double squares_of(Operands operands) {
  return std::inner_product(operands.begin(), operands.end(), operands.begin(), 0.0);
}
double length_of(Operands operands) { return std::sqrt(squares_of(operands)); }
double magnitudes_of(Operands operands) {
  return std::accumulate(operands.begin(), operands.end(), 0.0,
                         [](double sum, double operand) { return sum + std::abs(operand); });
}
double largest_of(Operands operands) {
  kernels::decline_nan(operands);
  return std::ranges::max(operands);
}
double smallest_of(Operands operands) {
  kernels::decline_nan(operands);
  return std::ranges::min(operands);
}
double log_of_sum(Operands operands) { return std::log(sum_of(operands)); }
double log_of_powers(Operands operands) {
  const double largest = largest_of(operands);
  kernels::decline_if(std::isinf(largest));
  double sum = 0;
  for (const double operand : operands) sum += std::exp(operand - largest);
  return largest + std::log(sum);
}
double not_for_integers(Operands /*operands*/) { return std::numeric_limits<double>::infinity(); }

// Of integers, `bound` tells how large a value on the way may be, which must not overflow.
Arrays reduce_with(const NodeFacts& node, double (*reduce)(Operands), double (*bound)(Operands)) {
  const Array& data = kernels::filled_input(node, 0);
  const Array rows = transposed(data, marked_axes_last(*reduced_axes(node)));
  std::vector<double> results(count_of(kernels::output_dims(node)));
  std::vector<double> operands(data.size() / results.size());
  for (size_t row = 0; row < results.size(); ++row) {
    rows.read(row * operands.size(), operands);
    results[row] = reduce(operands);
    if (!is_integer(data.dtype())) continue;
    const double extreme = bound(operands);
    if (std::abs(extreme) >= kernels::kExactInDouble || !kernels::are_in_range({&extreme, 1}, data.dtype())) return {};
  }
  return {kernels::output(node, results)};
}

template <double (*kReduce)(Operands), double (*kBound)(Operands) = kReduce>
Arrays by(const NodeFacts& node) {
  return reduce_with(node, kReduce, kBound);
}

void infer_running_sum(ShapeContext& ctx) {
  require_rank_at_least(ctx, 1);
  const Shape data = ctx.unify(Out(), ctx.shape(In(0)));
  const Dim axis = scalar_of(ctx.facts(In(1)));
  if (data.has_rank() && axis.is_number()) data.axis(axis.number());
}

constexpr Definition reduction(std::string_view name, Arrays (*evaluate)(const NodeFacts&),
                               std::string_view ports = "data:T -> reduced:T",
                               std::string_view attributes = "axes:ints keepdims:int=1") {
  return {name, Family::reduction, ports, attributes, infer_reduction, evaluate, false, nullptr, nullptr, axis_detail};
}

constexpr std::string_view kArgAttributes = "axis:int=0 keepdims:int=1 select_last_index:int=0";

constexpr Definition kReductions[] = {
    reduction("ReduceSum", by<sum_of, magnitudes_of>, "data:T axes?:int64:list -> reduced:T",
              "keepdims:int=1 noop_with_empty_axes:int=0"),
    reduction("ReduceMean", by<mean_of, magnitudes_of>),
    reduction("ReduceProd", by<product_of>),
    reduction("ReduceMax", by<largest_of>),
    reduction("ReduceMin", by<smallest_of>),
    reduction("ReduceL1", by<magnitudes_of>),
    reduction("ReduceL2", by<length_of, squares_of>),
    reduction("ReduceSumSquare", by<squares_of>),
    reduction("ReduceLogSum", by<log_of_sum, not_for_integers>),
    reduction("ReduceLogSumExp", by<log_of_powers, not_for_integers>),
    reduction("ArgMax", kernels::arg_extreme, "data:* -> reduced:int64", kArgAttributes),
    reduction("ArgMin", kernels::arg_extreme, "data:* -> reduced:int64", kArgAttributes),
    {"CumSum", Family::reduction, "x:T axis:index:single -> y:T", "exclusive:int=0|1 reverse:int=0|1",
     infer_running_sum, kernels::cumulative_sum},
};

}  // namespace

Definitions reduction_operators() { return kReductions; }

}  // namespace mxviz::onnx_ops
