#include "ops/mxnet_ops/vision/boxes.h"

#include <limits>

#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/loops.h"
#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/shared/sorting.h"

namespace mxviz::mxnet_ops::vision {
namespace {

Corners corners_around(const Centred& boxes) {
  const Expr half = boxes.extent * 0.5;
  return {.low = boxes.centre - half, .high = boxes.centre + half};
}

Expr area_between(const Expr& low, const Expr& high) { return larger(high - low, 0).reduce("ReduceProd", {-1}); }

}  // namespace

Expr arg_max(const Expr& scores, int64_t axis) { return scores.apply("ArgMax", {}, {{"axis", axis}, {"keepdims", 0}}); }

Expr items(const Expr& lists, const Expr& places) {
  const Shape from = lists.shape();
  const Expr spread = from.rank() == 2 ? places : places.unsqueeze(2).expand(places.shape() + from.from(2));
  return lists.apply("GatherElements", {spread}, {{"axis", 1}});
}

Expr largest(const Expr& lists, const Dim& count) {
  return first_in_stable_order(lists, 1, count, Order::descending).places;
}

Corners corners_of(const Expr& boxes, bool is_centred) {
  if (is_centred) return corners_around({.centre = boxes.columns(0, 2), .extent = boxes.columns(2, 2)});
  return {.low = boxes.columns(0, 2), .high = boxes.columns(2, 2)};
}

Centred centred_of(const Expr& boxes, bool is_centred) {
  const auto [first, second] = corners_of(boxes);
  if (is_centred) return {.centre = first, .extent = second};
  return {.centre = (first + second) * 0.5, .extent = second - first};
}

Expr boxes_of(const Corners& corners) { return join({corners.low, corners.high}); }

Corners decode(const Centred& anchors, const Expr& offsets, std::optional<double> most_scale) {
  const Expr centre = offsets.columns(0, 2) * anchors.extent + anchors.centre;
  const Expr scale = most_scale ? smaller(offsets.columns(2, 2), *most_scale) : offsets.columns(2, 2);
  return corners_around({.centre = centre, .extent = exponential(scale) * anchors.extent});
}

Expr encode(const Centred& anchors, const Centred& boxes) {
  return join({(boxes.centre - anchors.centre) / anchors.extent, logarithm(boxes.extent / anchors.extent)});
}

Expr overlap(const Corners& a, const Corners& b) {
  const Expr low = larger(a.low, b.low);
  const Expr shared = area_between(low, smaller(a.high, b.high));
  const Expr first = area_between(a.low, a.high);
  const Expr ratio = shared / (first + area_between(b.low, b.high) - shared);
  return where(shared > 0, ratio, 0);
}

Expr survivors(const Corners& boxes, const Expr& entrants, double threshold, const Dim& most) {
  if (threshold < 0) Emitter::block("ONNX has no negative overlap threshold");
  Emitter& out = entrants.out();
  const Shape lists = boxes.low.shape().until(2);
  const Expr corners = boxes_of(boxes).cast(DType::float32);
  // In MXNet a box without an area meets nothing, and so stays. It is kept from NonMaxSuppression, which turns a box
  // that is inside out the right way round, and in OpenCV takes any two empty boxes to be equal.
  const Expr has_area = (boxes.high - boxes.low).reduce("ReduceMin", {2}) > 0;
  // Scores that fall with the place keep the order among equal real scores too.
  const Expr count = corners.size(lists[1]);
  const Expr scores = where(entrants, count - corners.positions(lists[1]), 0);
  const Expr rivals = where(has_area.unsqueeze(1), scores, 0);
  const Expr selected =
      corners.apply("NonMaxSuppression",
                    {rivals, out.sizes({most}), corners.numbers({std::min(threshold, 1.0)}), corners.numbers({0.5})});
  const Expr places = selected.gather(1, out.ints({0, 2}));
  const Expr marks = (selected.column(2) + 1).cast(DType::float32);
  const Expr unrivalled = where(has_area, 0, scores.reduce("ReduceMax", {1}));
  return unrivalled.apply("ScatterND", {places, marks}) > 0;
}

Matching match_greedily(const Expr& scores, double threshold, const Dim& most) {
  Emitter& out = scores.out();
  const Shape shape = scores.shape();
  const Expr rows = positions(out, shape[1]);
  const Expr columns = positions(out, shape[2]);
  const Expr width = rows.size(shape[2]);

  const auto round = [&](const Expr& /*index*/, const Exprs& state) {
    const Matching so_far{.rows = state[0], .columns = state[1]};
    const Expr free_rows = (so_far.rows < 0).unsqueeze(2);
    const Expr open =
        where(both(free_rows, (so_far.columns < 0).unsqueeze(1)), scores, -std::numeric_limits<double>::infinity())
            .reshape({shape[0], shape[1] * shape[2]});
    const Expr good = (open.reduce("ReduceMax", {1}) > threshold).unsqueeze(1);
    const Expr best = arg_max(open, 1).unsqueeze(1);
    const Expr row = best / width;
    const Expr column = best - row * width;
    return Exprs{where(both(good, equal(rows, row)), column, so_far.rows),
                 where(both(good, equal(columns, column)), row, so_far.columns)};
  };
  const Exprs result = loop(most, {rows.filled(shape.without(2), -1), rows.filled(shape.without(1), -1)}, round);
  return {.rows = result[0], .columns = result[1]};
}

Shape require_boxes(ShapeContext& ctx, Port port, int64_t least_rank) {
  return ctx.unify(port, with_rank_at_least(ctx, port, least_rank).with(-1, 4));
}

}  // namespace mxviz::mxnet_ops::vision
