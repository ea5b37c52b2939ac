#include "ops/mxnet_ops/shared/sorting.h"

namespace mxviz::mxnet_ops {
namespace {

Expr as_tier(const Expr& truths) { return truths.cast(DType::float32); }

Expr picked(const Expr& data, int64_t axis, const Expr& places) {
  return data.apply("GatherElements", {places}, {{"axis", axis}});
}

// Orders by falling `tier`, and within a tier by `places`; both are whole float32 numbers. The keys do not tie, so
// the runtime has no order to choose: the tiers 0 1 0 in the places 0 1 2 have the keys 0 5 -2.
// Beyond 2^24 keys round, and may tie within a tier; a step of a whole length still keeps the tiers apart.
Expr by_tier(const Expr& tier, const Expr& places, int64_t axis, const Dim& count) {
  const Expr keys = tier * tier.size(tier.shape()[axis] * 2) - places;
  return first_in_order(keys, axis, count, Order::descending).places;
}

Expr by_tier(const Expr& tier, int64_t axis, const Dim& count) {
  return by_tier(tier, tier.positions(tier.shape()[axis]).along(axis, tier.rank()), axis, count);
}

// Each run of equal values becomes a tier: 9 7 7 2 has the tiers 0 -1 -1 -2.
Expr with_ties_in_order(const Ranking& all, int64_t axis) {
  const Expr& sorted = all.values;
  const Expr previous = join({sorted.slice(axis, 0, 1), sorted.slice(axis, 0, -1)}, axis).reshape(sorted.shape());
  const Expr tier = -as_tier(!equal(sorted, previous)).apply("CumSum", {sorted.out().size(axis)});
  return picked(all.places, axis, by_tier(tier, all.places.cast(DType::float32), axis, sorted.shape()[axis]));
}

}  // namespace

Ranking first_in_order(const Expr& data, int64_t axis, const Dim& count, Order order) {
  Emitter& out = data.out();
  const Values results =
      out.emit("TopK", {data, out.sizes({count})}, {{"axis", axis}, {"largest", order == Order::descending}}, 2);
  return {.values = {out, results[0]}, .places = {out, results[1]}};
}

Ranking first_in_stable_order(const Expr& data, int64_t axis, const Dim& count, Order order) {
  const Ranking first = first_in_order(data, axis, count, order);
  if (surely_equal(count, data.shape()[axis]))
    return {.values = first.values, .places = with_ties_in_order(first, axis)};

  // All that beat the last value are chosen, and then the earliest that equal it.
  const Expr last = first.values.slice(axis, -1, INT64_MAX);
  const Expr side = as_tier(data > last) - as_tier(last > data);  // MNN's Less fails on negative bounds
  const Expr chosen = by_tier(order == Order::descending ? side : -side, axis, count);
  const Ranking among_chosen = first_in_order(picked(data, axis, chosen), axis, count, order);
  return {.values = first.values, .places = picked(chosen, axis, with_ties_in_order(among_chosen, axis))};
}

Expr true_first(const Expr& truths, int64_t axis, const Dim& count) { return by_tier(as_tier(truths), axis, count); }

}  // namespace mxviz::mxnet_ops
