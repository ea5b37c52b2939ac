#include <cmath>

#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/sorting.h"
#include "ops/mxnet_ops/vision/boxes.h"
#include "ops/mxnet_ops/vision/families.h"

namespace mxviz::mxnet_ops::vision {
namespace {

// Faster R-CNN's region proposals. Its boxes count pixels, so both corners lie inside them.
class Proposal : public MxnetOperator {
 public:
  Proposal(AttrReader& attrs, bool batched)
      : batched_(batched),
        candidates_(attrs.value_or<int64_t>("rpn_pre_nms_top_n", 6000)),
        regions_(attrs.value_or<int64_t>("rpn_post_nms_top_n", 300, at_least(1))),
        overlap_(attrs.value_or("threshold", 0.7)),
        least_size_(static_cast<double>(attrs.value_or<int64_t>("rpn_min_size", 16))),
        scales_(attrs.value_or("scales", Floats{4, 8, 16, 32})),
        ratios_(attrs.value_or("ratios", Floats{0.5, 1, 2})),
        stride_(static_cast<double>(attrs.value_or<int64_t>("feature_stride", 16, at_least(1)))),
        shows_scores_(attrs.value_or("output_score", false)),
        moves_corners_(attrs.value_or("iou_loss", false)) {}

  Ports ports() const override {
    return {.inputs = data_inputs("cls_prob bbox_pred im_info"), .outputs = {{"output"}, {"score", !shows_scores_}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape scores = ctx.ranked(In(0), 4);
    if (!batched_) require_one_image(ctx, scores[0]);
    ctx.same(scores[1], 2 * std::ssize(scales_) * std::ssize(ratios_),
             "the number of channels, two for each scale and ratio,");
    ctx.unify(In(1), scores.with(1, scores[1] * 2));
    ctx.unify(In(2), Shape{scores[0], 3});
    const Dim rows = batched_ ? scores[0] * regions_ : regions_;
    ctx.unify(Out(0), Shape{rows, 5});
    ctx.unify(Out(1), Shape{rows, 1});
  }

  std::string detail() const override { return fmt::format("{} regions, IoU {}", regions_, shortest_text(overlap_)); }

  void lower(Emitter& out) const override {
    const Expr probabilities = float_input(out, 0);
    const Shape map = probabilities.shape();
    const int64_t per_cell = std::ssize(scales_) * std::ssize(ratios_);

    // Everything is image × row × column × anchor × numbers here.
    const Shape grid{map[0], map[2], map[3], per_cell};
    const Expr image = float_input(out, 2).reshape({map[0], 1, 1, 1, 3});
    const Expr image_extent = image.gather(-1, out.ints({1, 0}));
    const Expr cells = cell_positions(probabilities);
    const Corners boxes =
        predicted_boxes(cells, float_input(out, 1).transpose({0, 2, 3, 1}).reshape(grid + Shape{4}), image_extent);
    const Expr in_padding = !(cells < (image_extent / stride_).apply("Floor"));
    const Expr least = image.columns(2, 1) * least_size_;
    const Expr too_small = in_x_or_y(boxes.high - boxes.low + 1 < least);
    const Expr margin = where(too_small, least * 0.5, 0);
    const Expr foreground = probabilities.slice(1, per_cell, INT64_MAX).transpose({0, 2, 3, 1}).unsqueeze(4);
    const Expr scores = where(!either(too_small, in_x_or_y(in_padding)), foreground, -1);
    const Expr rows =
        join({boxes.low - margin, boxes.high + margin, scores}).reshape({map[0], grid.from(1).elements(), 5});

    const Expr regions = best_regions(rows);
    const Expr images = rows.positions(map[0]).unsqueeze({1, 2}).expand({map[0], regions_, 1});
    out.fit_output(0, join({images, regions.columns(0, 4)}).reshape(out.shape(Out(0))));
    out.fit_output(1, regions.columns(4, 1).reshape(out.shape(Out(1))));
  }

 private:
  // MXNet finds this out only when it runs.
  static void require_one_image(ShapeContext& ctx, const Dim& images) {
    if (surely_different(images, 1)) ctx.fail("it takes one image, not {}; MultiProposal takes more", images.str());
    if (images.is_symbolic() && images.is_printable()) {
      ctx.warn("restricted-size", fmt::format("it takes one image, so the model runs only where {} is 1", images.str()),
               "MultiProposal takes more");
    }
  }

  static Expr in_x_or_y(const Expr& pair) { return either(pair.columns(0, 1), pair.columns(1, 1)); }

  // row × column × 1 × (x, y)
  static Expr cell_positions(const Expr& map) {
    const Expr down = map.positions(map.shape()[2]).unsqueeze({1, 2, 3}) * map.numbers({0, 1});
    return down + map.positions(map.shape()[3]).unsqueeze({1, 2}) * map.numbers({1, 0});
  }

  // anchor × (width, height), with every scale for each ratio in turn
  Expr anchor_extents(const Expr& like) const {
    const int64_t scales = std::ssize(scales_);
    return tabulate(like.out(), {scales * std::ssize(ratios_), 2}, like.dtype(), [&](int64_t index) {
      const auto ratio = static_cast<float>(ratios_[index / 2 / scales]);  // the rounding below is sensitive to that
      const float width = std::floor(std::sqrt(std::floor(static_cast<float>(stride_ * stride_) / ratio)) + 0.5F);
      return (index % 2 == 0 ? width : std::floor((width * ratio) + 0.5F)) * scales_[index / 2 % scales];
    });
  }

  Corners predicted_boxes(const Expr& cells, const Expr& offsets, const Expr& image_extent) const {
    const Centred anchors{.centre = cells * stride_ + ((stride_ - 1) / 2), .extent = anchor_extents(cells)};
    Corners boxes = decode(anchors, moves_corners_ ? offsets.filled({1, 4}, 0) : offsets);
    if (moves_corners_) boxes = {.low = boxes.low + offsets.columns(0, 2), .high = boxes.high + offsets.columns(2, 2)};
    const Expr last_pixel = image_extent - 1;
    return {.low = larger(smaller(boxes.low + 0.5, last_pixel), 0),
            .high = larger(smaller(boxes.high - 0.5, last_pixel), 0)};
  }

  // When too few survive, they are repeated.
  Expr best_regions(const Expr& rows) const {
    const Dim count = candidates_ > 0 ? min(rows.shape()[1], candidates_) : rows.shape()[1];
    const Expr best = items(rows, largest(rows.column(4), count));
    const Corners edges{.low = best.columns(0, 2), .high = best.columns(2, 2) + 1};
    const Expr kept = survivors(edges, best.filled({rows.shape()[0], 1, count}, 1) > 0, overlap_, regions_);
    const Expr survived = kept.cast(DType::int64).reduce("ReduceSum", {1}).unsqueeze(1);
    const Expr turns = survived.positions(regions_).apply("Mod", {survived});
    return items(best, items(true_first(kept, 1, count), turns));
  }

  bool batched_;
  int64_t candidates_, regions_;
  double overlap_, least_size_;
  Floats scales_, ratios_;
  double stride_;
  bool shows_scores_, moves_corners_;
};

}  // namespace

void add_proposals(Catalogue& catalogue) {
  catalogue.add<Proposal>("_contrib_Proposal", Family::detection, false);
  catalogue.add<Proposal>("_contrib_MultiProposal", Family::detection, true);
}

}  // namespace mxviz::mxnet_ops::vision
