#include <algorithm>
#include <cmath>
#include <numeric>

#include "onnx_ops/arrays.h"
#include "onnx_ops/definition.h"

namespace mxviz::onnx_ops {
namespace {

using Terms = std::span<const double>;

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

Arrays reduce_with(const NodeFacts& node, double (*reduce)(Terms)) {
  const Array& data = *node.facts(In(0)).value;
  if (data.size() == 0) return {};
  const std::vector<bool> reduced = *reduced_axes(node);
  Ints order(reduced.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t axis) { return std::pair<bool, int64_t>(reduced[axis], axis); });
  const Array rows = transposed(data, order);

  const Ints dims = *node.shape(Out()).numbers();
  std::vector<double> results(count_of(dims));
  std::vector<double> terms(data.size() / results.size());
  for (size_t row = 0; row < results.size(); ++row) {
    rows.read(row * terms.size(), terms);
    results[row] = reduce(terms);
    constexpr double kSafeFromOverflow = INT32_MAX;
    if (!is_float(data.dtype()) && std::abs(results[row]) > kSafeFromOverflow) return {};
  }
  return {Array::of_numbers(data.dtype(), dims, results)};
}

double sum_of(Terms terms) { return std::accumulate(terms.begin(), terms.end(), 0.0); }
double mean_of(Terms terms) { return sum_of(terms) / static_cast<double>(terms.size()); }
double product_of(Terms terms) { return std::accumulate(terms.begin(), terms.end(), 1.0, std::multiplies<>()); }
double squares_of(Terms terms) { return std::inner_product(terms.begin(), terms.end(), terms.begin(), 0.0); }
double length_of(Terms terms) { return std::sqrt(squares_of(terms)); }
double magnitudes_of(Terms terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0, [](double sum, double term) { return sum + std::abs(term); });
}
Terms ordered(Terms terms) {
  if (std::ranges::any_of(terms, [](double term) { return std::isnan(term); })) {
    throw Fault("shape", "runtimes disagree about the extremes of NaN");
  }
  return terms;
}
double largest_of(Terms terms) { return std::ranges::max(ordered(terms)); }
double smallest_of(Terms terms) { return std::ranges::min(ordered(terms)); }

template <double (*kReduce)(Terms)>
Arrays by(const NodeFacts& node) {
  return reduce_with(node, kReduce);
}

// Runtimes disagree on what any other value means.
void require_plain_keepdims(Node& node) {
  const int64_t keeps = int_of(node, "keepdims");
  if (keeps != 0 && keeps != 1) throw Fault("attribute", fmt::format("keepdims is {}, but must be 0 or 1", keeps));
}

constexpr Definition reduction(std::string_view name, Arrays (*evaluate)(const NodeFacts&),
                               std::string_view ports = "data:T -> reduced:T",
                               std::string_view attributes = "axes:ints keepdims:int=1") {
  return {name,  Family::reduction,      ports,   attributes, infer_reduction, evaluate,
          false, require_plain_keepdims, nullptr, axis_detail};
}

constexpr std::string_view kArgAttributes = "axis:int=0 keepdims:int=1 select_last_index:int=0";

constexpr Definition kReductions[] = {
    reduction("ReduceSum", by<sum_of>, "data:T axes?:int64 -> reduced:T", "keepdims:int=1 noop_with_empty_axes:int=0"),
    reduction("ReduceMean", by<mean_of>),
    reduction("ReduceProd", by<product_of>),
    reduction("ReduceMax", by<largest_of>),
    reduction("ReduceMin", by<smallest_of>),
    reduction("ReduceL1", by<magnitudes_of>),
    reduction("ReduceL2", by<length_of>),
    reduction("ReduceSumSquare", by<squares_of>),
    reduction("ReduceLogSum", nullptr),
    reduction("ReduceLogSumExp", nullptr),
    reduction("ArgMax", nullptr, "data:* -> reduced:int64", kArgAttributes),
    reduction("ArgMin", nullptr, "data:* -> reduced:int64", kArgAttributes),
    {"CumSum", Family::reduction, "x:T axis:index -> y:T", "exclusive:int=0 reverse:int=0", like_first_input},
};

}  // namespace

Definitions reduction_operators() { return kReductions; }

}  // namespace mxviz::onnx_ops
