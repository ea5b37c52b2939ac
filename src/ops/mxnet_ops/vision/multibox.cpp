// SSD's anchors, its detections, and its training targets.
#include <cmath>
#include <limits>

#include "base/diag/phrases.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/shared/sorting.h"
#include "ops/mxnet_ops/vision/boxes.h"
#include "ops/mxnet_ops/vision/families.h"

namespace mxviz::mxnet_ops::vision {
namespace {

constexpr double kBelowAll = -std::numeric_limits<double>::infinity();

Floats read_one_or_more(AttrReader& attrs, std::string_view key) {
  Floats values = attrs.value_or(key, Floats{1});
  if (values.empty()) attrs.reject(key, fmt::format("'{}' needs one number or more", key));
  return values;
}

Floats read_variances(AttrReader& attrs) { return read_tuple(attrs, "variances", 4, Floats{0.1, 0.1, 0.2, 0.2}); }

class MultiBoxPrior : public MxnetOperator {
 public:
  explicit MultiBoxPrior(AttrReader& attrs)
      : sizes_(read_one_or_more(attrs, "sizes")),
        ratios_(read_one_or_more(attrs, "ratios")),
        clips_(attrs.value_or("clip", false)),
        steps_(read_tuple(attrs, "steps", 2, Floats{-1, -1})),
        offsets_(read_tuple(attrs, "offsets", 2, Floats{0.5, 0.5})) {}

  void infer_shapes(ShapeContext& ctx) const override {
    with_rank_at_least(ctx, In(0), 4);
    ctx.unify(Out(), Shape{1, ctx.shape(In(0)).slice(2, 4).elements() * per_cell(), 4});
  }

  std::string detail() const override { return counted(per_cell(), "anchor") + " a cell"; }

  void lower(Emitter& out) const override {
    const Expr like = float_input(out, 0);
    const Shape map = like.shape().slice(2, 4);
    const auto centres = [&](int64_t axis) {
      const Expr cells = like.positions(map[axis]) + offsets_[axis];
      return steps_[0] > 0 && steps_[1] > 0 ? cells * steps_[axis] : cells / like.size(map[axis]);
    };
    const Expr down = centres(0).unsqueeze({1, 2, 3}) * like.numbers({0, 1, 0, 1});
    const Expr across = centres(1).unsqueeze({1, 2}) * like.numbers({1, 0, 1, 0});

    Floats widths;
    Floats heights;
    const auto add_anchor = [&](double size, double ratio) {
      const double half_width = size * std::sqrt(ratio) / 2;
      const double half_height = size / std::sqrt(ratio) / 2;
      widths.insert(widths.end(), {-half_width, 0, half_width, 0});
      heights.insert(heights.end(), {0, -half_height, 0, half_height});
    };
    for (const double size : sizes_) add_anchor(size, ratios_.front());
    for (size_t i = 1; i < ratios_.size(); ++i) add_anchor(sizes_.front(), ratios_[i]);
    const Expr aspect = like.size(map[0]) / like.size(map[1]);
    const Expr extents = aspect * like.numbers(widths, {per_cell(), 4}) + like.numbers(heights, {per_cell(), 4});

    const Expr anchors = (down + across + extents).reshape(out.shape(Out()));
    out.fit_output(clips_ ? clipped(anchors, 0, 1) : anchors);
  }

 private:
  int64_t per_cell() const { return std::ssize(sizes_) + std::ssize(ratios_) - 1; }

  Floats sizes_, ratios_;
  bool clips_;
  Floats steps_, offsets_;
};

// Rows of (class, score, corners). A suppressed row keeps its numbers, with -1 for its class.
class MultiBoxDetection : public MxnetOperator {
 public:
  explicit MultiBoxDetection(AttrReader& attrs)
      : clips_(attrs.value_or("clip", true)),
        least_score_(attrs.value_or("threshold", 0.01)),
        overlap_(attrs.value_or("nms_threshold", 0.5)),
        across_classes_(attrs.value_or("force_suppress", false)),
        variances_(read_variances(attrs)),
        top_(attrs.value_or<int64_t>("nms_topk", -1)) {
    attrs.value_or<int64_t>("background_id", 0);  // MXNet never looks at it: class 0 is the background
  }

  Ports ports() const override { return {.inputs = data_inputs("cls_prob loc_pred anchor")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape classes = ctx.ranked(In(0), 3);
    const Dim anchors = ctx.unify(In(2), Shape{1, classes[2], 4})[1];
    const Dim located = ctx.unify(In(1), Shape{{}, anchors * 4})[0];
    if (surely_less(located, classes[0]))
      ctx.fail("there are classes for {} images, but boxes for {}", classes[0].str(), located.str());
    ctx.unify(Out(), Shape{classes[0], anchors, 6});
  }

  std::string detail() const override { return fmt::format("IoU {}", shortest_text(overlap_)); }

  void lower(Emitter& out) const override {
    const Shape shape = out.shape(Out());
    const Expr objects = float_input(out, 0).slice(1, 1, INT64_MAX);
    if (objects.shape()[1] == 0) Emitter::block("it has no class but the background");
    const Expr scores = objects.reduce("ReduceMax", {1});
    const Expr valid = both(scores > -1, !(scores < least_score_));
    const Expr classes = arg_max(objects, 1).cast(objects.dtype());
    const Expr rows = where(valid.unsqueeze(2), join({classes.unsqueeze(2), scores.unsqueeze(2), boxes(out)}), -1);
    const Expr valid_first = items(rows, true_first(valid, 1, shape[1]));
    if (overlap_ <= 0 || overlap_ > 1) return out.fit_output(valid_first);

    const Dim count = top_ > 0 ? min(shape[1], top_) : shape[1];
    const Expr best = items(rows, largest(where(valid, scores, kBelowAll), count));
    const Expr best_classes = best.column(0).unsqueeze(1);
    const Expr entrants =
        across_classes_ ? best_classes > -1 : equal(best_classes, rows.positions(objects.shape()[1]).unsqueeze(1));
    // An overlap that equals the threshold suppresses too.
    const double threshold = std::nextafter(static_cast<float>(overlap_), 0.0F);
    const Expr kept = survivors(corners_of(best.columns(2, 4)), entrants, threshold, count);
    // Past the best `count`, MXNet leaves the rows as they were before sorting.
    const Expr kept_classes = where(kept.unsqueeze(2), best.columns(0, 1), -1);
    const Expr all_classes = join({kept_classes, rows.filled({shape[0], shape[1] - count, 1}, -1)}, 1);
    out.fit_output(join({all_classes, join({best, valid_first.slice(1, count, INT64_MAX)}, 1).columns(1, 5)}));
  }

 private:
  Expr boxes(Emitter& out) const {
    const Expr offsets = float_input(out, 1).reshape(out.shape(Out()).with(2, 4));
    const Centred anchors = centred_of(float_input(out, 2));
    const Expr corners = boxes_of(decode(anchors, offsets * offsets.numbers(variances_)));
    return clips_ ? clipped(corners, 0, 1) : corners;
  }

  bool clips_;
  double least_score_, overlap_;
  bool across_classes_;
  Floats variances_;
  int64_t top_;
};

class MultiBoxTarget : public MxnetOperator {
 public:
  explicit MultiBoxTarget(AttrReader& attrs)
      : overlap_(attrs.value_or("overlap_threshold", 0.5)),
        ignored_label_(attrs.value_or("ignore_label", -1.0)),
        negatives_per_positive_(attrs.value_or("negative_mining_ratio", -1.0)),
        negative_overlap_(attrs.value_or("negative_mining_thresh", 0.5)),
        variances_(read_variances(attrs)) {
    attrs.value_or<int64_t>("minimum_negative_samples", 0);  // only the GPU kernel looks at it
  }

  Ports ports() const override {
    return {.inputs = {{"anchor"}, {"label", Slot::label}, {"cls_pred"}},
            .outputs = {{"loc_target"}, {"loc_mask"}, {"cls_target"}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Dim anchors = ctx.unify(In(0), Shape{1, ctx.ranked(In(2), 3)[2], 4})[1];
    const Shape labels = ctx.ranked(In(1), 3);
    if (surely_less(labels[2], 5))
      ctx.fail("a label needs a class and four coordinates, but the labels are {}", labels.str());
    for (const Port location : {Out(0), Out(1)}) ctx.unify(location, Shape{labels[0], anchors * 4});
    ctx.unify(Out(2), Shape{labels[0], anchors});
  }

  void lower(Emitter& out) const override {
    constexpr double kLeastOverlap = 1e-6;
    const Expr anchors = float_input(out, 0);
    const Expr labels = float_input(out, 1);
    // The first label of class -1 ends a list.
    const Expr real = equal(labels.column(0), -1).cast(labels.dtype()).apply("CumSum", {out.size(1)}) < 1;
    const Corners from = corners_of(anchors.unsqueeze(2));
    const Expr all_overlaps = overlap(from, corners_of(labels.columns(1, 4).unsqueeze(1)));
    const Expr overlaps = where(real.unsqueeze(1), all_overlaps, -1);

    // Each label first takes its best anchor; then any anchor takes its best label, if that is good enough.
    const Expr first_choice = match_greedily(overlaps, kLeastOverlap, labels.shape()[1]).rows;
    const Expr best_overlap = overlaps.reduce("ReduceMax", {2});
    const Expr chosen = first_choice > -1;
    const Expr positive = overlap_ > 0 ? either(chosen, best_overlap > overlap_) : chosen;
    const Expr matched = items(labels, where(chosen, first_choice, arg_max(overlaps, 2)));

    const Centred centred = centred_of(anchors);
    const Expr offsets = encode(centred, centred_of(matched.columns(1, 4))) / anchors.numbers(variances_);
    out.fit_output(0, where(positive.unsqueeze(2), offsets, 0).reshape(out.shape(Out(0))));
    out.fit_output(1, positive.unsqueeze(2).cast(anchors.dtype()).expand(offsets.shape()).reshape(out.shape(Out(1))));
    const Expr negative = negatives_per_positive_ > 0 ? hard_negatives(positive, best_overlap) : best_overlap > -1;
    const Expr others = where(negative, anchors.constant(0), ignored_label_);
    out.fit_output(2, where(positive, matched.column(0) + 1, others));
  }

 private:
  // The anchors far from every label that the network is least sure are background.
  Expr hard_negatives(const Expr& positive, const Expr& best_overlap) const {
    const Expr predictions = float_input(positive.out(), 2);
    const Dim count = positive.shape()[1];
    const Expr background = predictions.transpose({0, 2, 1}).apply("Softmax", {}, {{"axis", 2}}).column(0);
    const Expr candidate = both(best_overlap < negative_overlap_, !positive);
    const Expr order = largest(where(candidate, -background, kBelowAll), count);
    const Expr rank = first_in_order(order, 1, count, Order::ascending).places.cast(predictions.dtype());
    const Expr wanted =
        (positive.cast(predictions.dtype()).reduce("ReduceSum", {1}) * negatives_per_positive_).apply("Floor");
    return both(candidate, rank < wanted.unsqueeze(1));
  }

  double overlap_, ignored_label_, negatives_per_positive_, negative_overlap_;
  Floats variances_;
};

}  // namespace

void add_multibox_operators(Catalogue& catalogue) {
  catalogue.add<MultiBoxPrior>("_contrib_MultiBoxPrior _npx_multibox_prior", Family::detection);
  catalogue.add<MultiBoxDetection>("_contrib_MultiBoxDetection _npx_multibox_detection", Family::detection);
  catalogue.add<MultiBoxTarget>("_contrib_MultiBoxTarget _npx_multibox_target", Family::training);
}

}  // namespace mxviz::mxnet_ops::vision
