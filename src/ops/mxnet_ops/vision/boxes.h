// The steps that operators on boxes share.
#pragma once

#include <optional>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops::vision {

Term arg_max(const Term& scores, int64_t axis);  // the axis goes

// Of a batch of lists: the items at `places` (batch × count) of each.
Term items(const Term& lists, const Term& places);
// Of a batch of lists of numbers: the places of the `count` largest in each, the earlier of equals first.
Term largest(const Term& lists, const Dim& count);

// Each member has the pair (x, y) on its last axis.
struct Corners {
  Term low, high;
};
struct Centred {
  Term centre, extent;
};

// `boxes` has four numbers on its last axis, starting with the corners or with the centre.
Corners corners_of(const Term& boxes, bool is_centred = false);
Centred centred_of(const Term& boxes, bool is_centred = false);
Term boxes_of(const Corners& corners);  // the reverse of corners_of

// Moves each anchor by the first two of `offsets`, in units of its extent, and scales it by e to the last two.
Corners decode(const Centred& anchors, const Term& offsets, std::optional<double> most_scale = std::nullopt);
Term encode(const Centred& anchors, const Centred& boxes);  // the offsets that decode() takes

// Intersection over union; 0 where boxes do not meet.
Term overlap(const Corners& a, const Corners& b);

// Which boxes greedy suppression keeps. `boxes` is batch × count, best first; one is suppressed by an earlier one that
// overlaps it by more than `threshold`. `entrants` (batch × groups × count) tells which boxes compete with which.
Term survivors(const Corners& boxes, const Term& entrants, double threshold, const Dim& most);

// Pairs rows with columns of each matrix in a batch, highest score first, while scores exceed `threshold` and for at
// most `most` rounds. Each result has its partner's place (int64), or -1.
struct Matching {
  Term rows, columns;
};
Matching match_greedily(const Term& scores, double threshold, const Dim& most);

Shape require_boxes(ShapeContext& ctx, Port port, int64_t least_rank);  // with four numbers on the last axis

}  // namespace mxviz::mxnet_ops::vision
