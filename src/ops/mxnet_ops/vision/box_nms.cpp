#include <limits>

#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/shared/sorting.h"
#include "ops/mxnet_ops/vision/boxes.h"
#include "ops/mxnet_ops/vision/families.h"

namespace mxviz::mxnet_ops::vision {
namespace {

// Sorts the rows of each list by score, drops the suppressed ones, and fills up with rows of -1.
class BoxNms : public MxnetOperator {
 public:
  explicit BoxNms(AttrReader& attrs)
      : overlap_(attrs.value_or("overlap_thresh", 0.5)),
        least_score_(attrs.value_or("valid_thresh", 0.0)),
        top_(attrs.value_or<int64_t>("topk", -1)),
        box_column_(attrs.value_or<int64_t>("coord_start", 2, {.low = 0, .high = INT32_MAX})),
        score_column_(attrs.value_or<int64_t>("score_index", 1, {.low = 0, .high = INT32_MAX})),
        class_column_(attrs.value_or<int64_t>("id_index", -1, {.high = INT32_MAX})),
        background_(attrs.value_or<int64_t>("background_id", -1)),
        across_classes_(attrs.value_or("force_suppress", false)),
        reads_centred_(attrs.choice("in_format", {"center", "corner"}, "corner") == "center"),
        writes_centred_(attrs.choice("out_format", {"center", "corner"}, "corner") == "center") {
    for (const auto& [key, column] : {std::pair("score_index", score_column_), std::pair("id_index", class_column_)}) {
      if (column < box_column_ || column >= box_column_ + 4) continue;
      attrs.reject(key, fmt::format("{} is {}, which is one of the coordinates ({} to {})", key, column, box_column_,
                                    box_column_ + 3));
    }
    if (class_column_ == score_column_)
      attrs.reject("id_index", fmt::format("id_index and score_index are both {}", class_column_));
  }

  Ports ports() const override { return {.inputs = data_inputs("data"), .outputs = numbered_outputs(2, 1)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape rows = ctx.same_shape({In(0), Out(0)});
    with_rank_at_least(ctx, In(0), 2);
    const int64_t width = std::max({box_column_ + 4, score_column_ + 1, class_column_ + 1});
    if (rows.has_rank() && surely_less(rows[-1], width)) {
      ctx.fail("its attributes need rows of {} numbers, but the input is {}", width, rows.str());
    }
    ctx.unify(Out(1), rows.with(-1, 1));
  }

  std::string title() const override { return "NMS"; }
  std::string detail() const override {
    return fmt::format("IoU {}{}", shortest_text(overlap_), top_ > 0 ? fmt::format(", top {}", top_) : "");
  }

  void lower(Emitter& out) const override {
    if (top_ == 0) return out.set_output(out.input(0));
    const Shape whole = out.shape(In(0));
    const Shape lists = Shape{whole.until(-2).elements()} + whole.from(-2);
    const Dim count = top_ < 0 ? lists[1] : min(lists[1], top_);
    const Expr rows = float_input(out, 0).reshape(lists);

    const Expr scores = rows.column(score_column_);
    Expr valid = scores > least_score_;
    if (class_column_ >= 0) valid = both(valid, !equal(rows.column(class_column_), static_cast<double>(background_)));
    const Expr order = largest(where(valid, scores, -std::numeric_limits<double>::infinity()), count);
    const Expr best = items(rows, order);
    const Expr groups = entrants(best, items(valid, order));
    const Expr kept = survivors(corners_of(best.columns(box_column_, 4), reads_centred_), groups, overlap_, count);

    const Expr kept_first = true_first(kept, 1, count);
    const Expr result = items(where(kept.unsqueeze(2), in_output_format(best), -1), kept_first);
    out.fit_output(join({result, rows.filled(lists.with(1, lists[1] - count), -1)}, 1).reshape(whole));
  }

 private:
  // One group for each class that occurs, or one for all.
  Expr entrants(const Expr& rows, const Expr& valid) const {
    if (class_column_ < 0 || across_classes_) return valid.unsqueeze(1);
    const Expr classes = where(valid, rows.column(class_column_), 0).cast(DType::int32);
    const Expr first = classes.apply("ReduceMin", {}, {{"keepdims", 0}});
    const Expr end = classes.apply("ReduceMax", {}, {{"keepdims", 0}}) + 1;
    const Expr each_class = first.apply("Range", {end, classes.constant(1)}).unsqueeze(1);
    const Expr members = equal(classes.unsqueeze(1), each_class);
    return both(members, valid.unsqueeze(1));
  }

  Expr in_output_format(const Expr& rows) const {
    if (reads_centred_ == writes_centred_) return rows;
    const Expr boxes = rows.columns(box_column_, 4);
    const auto [centre, extent] = centred_of(boxes);
    const Expr changed = writes_centred_ ? join({centre, extent}) : boxes_of(corners_of(boxes, true));
    // MXNet takes a box whose first coordinate is negative for a filler, and leaves it.
    const Expr result = where(boxes.columns(0, 1) < 0, boxes, changed);
    return join({rows.columns(0, box_column_), result, rows.slice(-1, box_column_ + 4, INT64_MAX)});
  }

  double overlap_, least_score_;
  int64_t top_, box_column_, score_column_, class_column_, background_;
  bool across_classes_, reads_centred_, writes_centred_;
};

}  // namespace

void add_box_nms(Catalogue& catalogue) {
  catalogue.add<BoxNms>("_contrib_box_nms _contrib_box_non_maximum_suppression _npx_box_nms", Family::detection);
}

}  // namespace mxviz::mxnet_ops::vision
