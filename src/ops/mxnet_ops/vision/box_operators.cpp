// Encoding, decoding, overlap and matching of boxes.
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/vision/boxes.h"
#include "ops/mxnet_ops/vision/families.h"

namespace mxviz::mxnet_ops::vision {
namespace {

class BoxDecode : public MxnetOperator {
 public:
  explicit BoxDecode(AttrReader& attrs)
      : deviations_{attrs.value_or("std0", 1.0), attrs.value_or("std1", 1.0), attrs.value_or("std2", 1.0),
                    attrs.value_or("std3", 1.0)},
        clip_(attrs.value_or("clip", -1.0)),
        anchors_centred_(attrs.choice("format", {"center", "corner"}, "center") == "center") {}

  Ports ports() const override { return {.inputs = data_inputs("data anchors")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape offsets = ctx.unify(In(0), Shape::of_rank(3).with(2, 4));
    ctx.same(require_boxes(ctx, In(1), 3).until(-1).elements(), offsets[1],
             "the number of anchors and of an image's boxes");
    ctx.same_shape({In(0), Out()});
  }

  void lower(Emitter& out) const override {
    const Expr offsets = float_input(out, 0);
    const Expr anchors = float_input(out, 1).reshape({1, offsets.shape()[1], 4});
    const Centred centred = centred_of(anchors, anchors_centred_);
    out.fit_output(boxes_of(
        decode(centred, offsets * offsets.numbers(deviations_), clip_ > 0 ? std::optional(clip_) : std::nullopt)));
  }

 private:
  Floats deviations_;
  double clip_;
  bool anchors_centred_;
};

class BoxEncode : public MxnetOperator {
 public:
  explicit BoxEncode(AttrReader& attrs) { attrs.ignore_rest(); }

  Ports ports() const override {
    return {.inputs = data_inputs("samples matches anchors refs means stds"), .outputs = numbered_outputs(2)};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    // MXNet reads each input in the shape that the anchors ask for, so only its size counts.
    const Shape anchors = require_boxes(ctx, In(2), 3);
    const Dim count = anchors.until(-1).elements();
    ctx.same(ctx.ranked(In(0), 2).elements(), count, "the number of samples and of anchors");
    ctx.same(with_rank_at_least(ctx, In(1), 2).elements(), count, "the number of matches and of anchors");
    const Shape references = require_boxes(ctx, In(3), 3);
    if (anchors.has_rank() && references.has_rank()) {
      ctx.same(references.until(-1).elements(), anchors[0] * references[1], "the number of references in the batch");
    }
    for (const Port statistic : {In(4), In(5)}) ctx.unify(statistic, Shape{4});
    ctx.same_shape({In(2), Out(0), Out(1)});
  }

  void lower(Emitter& out) const override {
    const Expr anchors = float_input(out, 2);
    const Expr references = float_input(out, 3);
    const Expr positive = (float_input(out, 0) > 0.5).reshape(anchors.shape().with(2, 1));
    // A sample that is not positive may have -1 for its match.
    const Expr matches = larger(float_input(out, 1), 0).reshape(anchors.shape().until(2)).cast(DType::int64);
    const Centred from = centred_of(anchors);
    const Expr centred_offsets = encode(from, centred_of(items(references, matches))) - float_input(out, 4);
    out.fit_output(0, where(positive, centred_offsets / float_input(out, 5), 0));
    out.fit_output(1, positive.cast(anchors.dtype()).expand(anchors.shape()));
  }
};

class BoxOverlap : public MxnetOperator {
 public:
  explicit BoxOverlap(AttrReader& attrs)
      : centred_(attrs.choice("format", {"center", "corner"}, "corner") == "center") {}

  Ports ports() const override { return {.inputs = data_inputs("lhs rhs")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape left = require_boxes(ctx, In(0), 2);
    ctx.unify(Out(), left.until(-1) + require_boxes(ctx, In(1), 2).until(-1));
  }

  void lower(Emitter& out) const override {
    const Expr right = float_input(out, 1);
    const Expr left = float_input(out, 0);
    const Corners spread = corners_of(
        left.reshape(left.shape().until(-1) + Shape::of_rank(right.shape().rank(), 1).with(-1, 4)), centred_);
    out.fit_output(overlap(spread, corners_of(right, centred_)));
  }

 private:
  bool centred_;
};

class BipartiteMatching : public MxnetOperator {
 public:
  explicit BipartiteMatching(AttrReader& attrs)
      : lowest_first_(attrs.value_or("is_ascend", false)),
        threshold_(attrs.required<double>("threshold")),
        top_(attrs.value_or<int64_t>("topk", -1)) {}

  Ports ports() const override { return {.inputs = data_inputs("data"), .outputs = numbered_outputs(2)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    with_rank_at_least(ctx, In(0), 2);
    ctx.unify(Out(0), ctx.shape(In(0)).without(-1));
    ctx.unify(Out(1), ctx.shape(In(0)).without(-2));
  }

  void lower(Emitter& out) const override {
    const Shape shape = out.shape(In(0));
    const Expr scores = float_input(out, 0).reshape(Shape{shape.until(-2).elements()} + shape.from(-2));
    Dim rounds = min(shape[-2], shape[-1]);
    if (top_ > 0) rounds = min(rounds, Dim(top_) + 1);  // MXNet stops only once it has one too many
    const Matching matching =
        lowest_first_ ? match_greedily(-scores, -threshold_, rounds) : match_greedily(scores, threshold_, rounds);
    out.fit_output(0, matching.rows.reshape(out.shape(Out(0))));
    out.fit_output(1, matching.columns.reshape(out.shape(Out(1))));
  }

 private:
  bool lowest_first_;
  double threshold_;
  int64_t top_;
};

}  // namespace

void add_box_operators(Catalogue& catalogue) {
  catalogue.add<BoxDecode>("_contrib_box_decode _npx_box_decode", Family::detection);
  catalogue.add<BoxEncode>("_contrib_box_encode _npx_box_encode", Family::detection);
  catalogue.add<BoxOverlap>("_contrib_box_iou _npx_box_iou", Family::detection);
  catalogue.add<BipartiteMatching>("_contrib_bipartite_matching _npx_bipartite_matching", Family::detection);
}

}  // namespace mxviz::mxnet_ops::vision
