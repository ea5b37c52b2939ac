#include "base/diag/phrases.h"
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/support.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::neural {
namespace {

// How many projections one tensor holds for each head: queries, keys and values, or the last two.
enum class Packing : uint8_t { cross = 2, self = 3 };

// Products on projections that are laid out as (time, batch, heads × parts × width).
class InterleavedProduct : public MxnetOperator {
 public:
  std::string detail() const override { return counted(heads_, "head"); }

 protected:
  InterleavedProduct(AttrReader& attrs, Packing packing)
      : heads_(attrs.required<int64_t>("heads", at_least(1))),
        parts_(static_cast<int64_t>(packing)),
        is_self_(packing == Packing::self) {}

  Dim head_width(ShapeContext& ctx, const Shape& packed) const {
    return ctx.divide_evenly(packed[2], Dim(heads_) * parts_, "the last axis of the projections");
  }

  // As (time, batch × heads, width).
  Expr part(Emitter& out, size_t input, int64_t index, int64_t parts) const {
    const Shape shape = out.shape(In(input));
    const Shape by_head = {shape[0], shape[1] * heads_, shape[2] / (Dim(heads_) * parts)};
    const Expr packed = Expr::input(out, input);
    return parts == 1 ? packed.reshape(by_head) : packed.reshape(by_head.inserted(2, parts)).at(2, index);
  }

  int64_t heads_, parts_;
  bool is_self_;
};

class AttentionScores final : public InterleavedProduct {
 public:
  AttentionScores(AttrReader& attrs, Packing packing) : InterleavedProduct(attrs, packing) {}

  Ports ports() const override {
    return {.inputs = data_inputs(is_self_ ? "queries_keys_values" : "queries keys_values")};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape keys = ctx.ranked(In(keys_input()), 3);
    const Dim width = head_width(ctx, keys);
    const Shape queries = is_self_ ? keys : ctx.unify(In(0), Shape{Dim(), keys[1], width * heads_});
    ctx.unify(Out(), Shape{queries[1] * heads_, queries[0], keys[0]});
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(Out()).elements() * (facts.shape(In(keys_input())).from(2).elements() / heads_ / parts_);
  }

  void lower(Emitter& out) const override {
    const Expr queries = part(out, 0, 0, is_self_ ? parts_ : 1).transpose({1, 0, 2});
    const Expr keys = part(out, keys_input(), parts_ - 2, parts_).transpose({1, 2, 0});
    out.set_output(matmul(queries / root(queries.size(queries.shape()[2])), keys));
  }

  std::string title() const override { return "Attention scores"; }

 private:
  size_t keys_input() const { return is_self_ ? 0 : 1; }
};

class AttentionContext final : public InterleavedProduct {
 public:
  AttentionContext(AttrReader& attrs, Packing packing) : InterleavedProduct(attrs, packing) {}

  Ports ports() const override {
    return {.inputs = data_inputs(is_self_ ? "queries_keys_values attention" : "keys_values attention")};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape values = ctx.ranked(In(0), 3);
    const Shape weights = ctx.unify(In(1), Shape{values[1] * heads_, is_self_ ? values[0] : Dim(), values[0]});
    ctx.unify(Out(), Shape{is_self_ ? values[0] : weights[1], values[1], head_width(ctx, values) * heads_});
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(Out()).elements() * facts.shape(In(0)).until(1).elements();
  }

  void lower(Emitter& out) const override {
    const Expr values = part(out, 0, parts_ - 1, parts_).transpose({1, 0, 2});
    out.set_output(matmul(Expr::input(out, 1), values).transpose({1, 0, 2}).reshape(out.shape(Out())));
  }

  std::string title() const override { return "Attention context"; }
};

// Attention in which each step sees its neighbours only. Tensors are (batch, time, heads, width or neighbours).
class SlidingAttention : public MxnetOperator {
 public:
  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), In(1), Out()}); }
  std::string detail() const override { return fmt::format("window {}", neighbours().str()); }

 protected:
  explicit SlidingAttention(AttrReader& attrs)
      : reach_(attrs.required<int64_t>("w", {.low = 0, .high = INT32_MAX})),
        symmetric_(attrs.required<bool>("symmetric")) {}

  Dim neighbours() const { return reach_ * (symmetric_ ? 2 : 1) + 1; }

  // The step that each neighbour stands for, as (time, heads, neighbours).
  Expr neighbour_steps(const Expr& dilation) const {
    const Expr offsets = positions(dilation.out(), neighbours(), -reach_);
    const Expr spread = dilation.cast(DType::int64).unsqueeze(1) * offsets;
    return own_steps(dilation.out()) + spread;
  }

  static Expr own_steps(Emitter& out) { return positions(out, out.shape(In(0))[1]).along(0, 3); }

  static Expr within(const Expr& steps, const Expr& length) {
    const Expr from_start = steps > -1;
    return both(from_start, steps < length);
  }

  // The second input at each neighbour, as (batch, time, heads, neighbours, width); zero outside the sequence.
  Expr gather_neighbours(Emitter& out) const {
    const Shape shape = out.shape(In(1));
    const Expr steps = neighbour_steps(Expr::input(out, 2));
    const Expr inside = within(steps, steps.size(shape[1]));
    const Expr heads = positions(out, shape[2]).unsqueeze(1);
    const Expr rows = where(inside, steps, 0) * steps.size(shape[2]) + heads;
    const Expr gathered = Expr::input(out, 1).reshape({shape[0], shape[1] * shape[2], shape[3]}).gather(1, rows);
    return where(inside.unsqueeze(3), gathered, 0);
  }

 private:
  int64_t reach_;
  bool symmetric_;
};

class SlidingScores final : public SlidingAttention {
 public:
  explicit SlidingScores(AttrReader& attrs) : SlidingAttention(attrs) {}

  Ports ports() const override {
    return {.inputs = data_inputs("query key dilation"), .outputs = {{.suffix = "score"}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(In(0), 4);
    const Shape query = ctx.same_shape({In(0), In(1)});
    ctx.unify(In(2), Shape{query[2]});
    ctx.unify(Out(), query.with(3, neighbours()));
  }

  Dim macs(const NodeFacts& facts) const override { return facts.shape(In(0)).elements() * neighbours(); }

  void lower(Emitter& out) const override {
    const Expr keys = gather_neighbours(out);
    out.set_output(matmul(keys, Expr::input(out).unsqueeze(4)).squeeze({4}));
  }
};

class SlidingContext final : public SlidingAttention {
 public:
  explicit SlidingContext(AttrReader& attrs) : SlidingAttention(attrs) {}

  Ports ports() const override {
    return {.inputs = data_inputs("score value dilation"), .outputs = {{.suffix = "context_vec"}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.ranked(In(1), 4);
    const Shape value = ctx.same_shape({In(1), Out()});
    ctx.unify(In(0), value.with(3, neighbours()));
    ctx.unify(In(2), Shape{value[2]});
  }

  Dim macs(const NodeFacts& facts) const override { return facts.shape(Out()).elements() * neighbours(); }

  void lower(Emitter& out) const override {
    const Expr scores = Expr::input(out).unsqueeze(3);
    out.set_output(matmul(scores, gather_neighbours(out)).squeeze({3}));
  }
};

class SlidingMask final : public SlidingAttention {
 public:
  explicit SlidingMask(AttrReader& attrs) : SlidingAttention(attrs) {}

  Ports ports() const override {
    return {.inputs = data_inputs("score dilation valid_length"), .outputs = {{.suffix = "mask"}}};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    ctx.unify(In(0), Shape::of_rank(4).with(3, neighbours()));
    const Shape score = ctx.same_shape({In(0), Out()});
    ctx.unify(In(1), Shape{score[2]});
    ctx.unify(In(2), Shape{score[0]});
  }

  void infer_types(ShapeContext& ctx) const override { ctx.same_type({In(0), Out()}); }

  void lower(Emitter& out) const override {
    const Expr lengths = Expr::input(out, 2).cast(DType::int64).along(0, 4);
    const Expr neighbour_exists = within(neighbour_steps(Expr::input(out, 1)), lengths);
    out.fit_output(both(neighbour_exists, own_steps(out) < lengths));
  }
};

}  // namespace

void add_attention(Catalogue& catalogue) {
  catalogue.add<AttentionScores>(contrib_names("interleaved_matmul_selfatt_qk"), Family::arithmetic, Packing::self);
  catalogue.add<AttentionScores>(contrib_names("interleaved_matmul_encdec_qk"), Family::arithmetic, Packing::cross);
  catalogue.add<AttentionContext>(contrib_names("interleaved_matmul_selfatt_valatt"), Family::arithmetic,
                                  Packing::self);
  catalogue.add<AttentionContext>(contrib_names("interleaved_matmul_encdec_valatt"), Family::arithmetic,
                                  Packing::cross);
  catalogue.add<SlidingScores>(contrib_names("sldwin_atten_score"), Family::arithmetic);
  catalogue.add<SlidingContext>(contrib_names("sldwin_atten_context"), Family::arithmetic);
  catalogue.add<SlidingMask>(contrib_names("sldwin_atten_mask_like"), Family::source);
}

}  // namespace mxviz::mxnet_ops::neural
