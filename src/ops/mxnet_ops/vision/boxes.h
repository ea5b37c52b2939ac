// The steps that operators on boxes share.
#pragma once

#include <optional>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::vision {

Expr arg_max(const Expr& scores, int64_t axis);  // the axis goes

// Of a batch of lists: the items at `places` (batch × count) of each.
Expr items(const Expr& lists, const Expr& places);
// Of a batch of lists of numbers: the places of the `count` largest in each, the earlier of equals first.
Expr largest(const Expr& lists, const Dim& count);

// Each member has the pair (x, y) on its last axis.
struct Corners {
  Expr low, high;
};
struct Centred {
  Expr centre, extent;
};

// `boxes` has four numbers on its last axis, starting with the corners or with the centre.
Corners corners_of(const Expr& boxes, bool is_centred = false);
Centred centred_of(const Expr& boxes, bool is_centred = false);
Expr boxes_of(const Corners& corners);  // the reverse of corners_of

// Moves each anchor by the first two of `offsets`, in units of its extent, and scales it by e to the last two.
Corners decode(const Centred& anchors, const Expr& offsets, std::optional<double> most_scale = std::nullopt);
Expr encode(const Centred& anchors, const Centred& boxes);  // the offsets that decode() takes

// Intersection over union; 0 where boxes do not meet.
Expr overlap(const Corners& a, const Corners& b);

// Which boxes greedy suppression keeps. `boxes` is batch × count, best first; one is suppressed by an earlier one that
// overlaps it by more than `threshold`. `entrants` (batch × groups × count) tells which boxes compete with which.
Expr survivors(const Corners& boxes, const Expr& entrants, double threshold, const Dim& most);

// Pairs rows with columns of each matrix in a batch, highest score first, while scores exceed `threshold` and for at
// most `most` rounds. Each result has its partner's place (int64), or -1.
struct Matching {
  Expr rows, columns;
};
Matching match_greedily(const Expr& scores, double threshold, const Dim& most);

Shape require_boxes(ShapeContext& ctx, Port port, int64_t least_rank);  // with four numbers on the last axis

}  // namespace mxviz::mxnet_ops::vision
