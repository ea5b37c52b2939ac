// Sorting, and choosing the largest or smallest elements.
#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/attributes.h"
#include "ops/mxnet_ops/shared/caveats.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/shared/sorting.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

enum class Ranked : uint8_t { values, indices, both, mask };

// sort and argsort are topk of everything.
class Ordering : public MxnetOperator {
 public:
  Ordering(AttrReader& attrs, std::optional<Ranked> sort_result)
      : axis_(attrs.optional_or<int64_t>("axis", -1)),
        count_(sort_result ? 0 : attrs.value_or<int64_t>("k", 1)),
        result_(sort_result ? *sort_result : read_result(attrs)),
        ascends_(attrs.value_or<bool>("is_ascend", sort_result.has_value())) {
    if (sort_result != Ranked::values) {
      index_dtype_ =
          read_dtype(attrs, "dtype", {"float16", "float32", "float64", "int32", "int64", "uint8"}, "float32");
    }
    if (result_ == Ranked::values) index_dtype_ = is_from_mxnet2(attrs) ? DType::int64 : DType::int32;
  }
  Ports ports() const override {
    const size_t count = result_ == Ranked::values || result_ == Ranked::both ? 2 : 1;
    return {data_inputs("data"), numbered_outputs(count, result_ == Ranked::values ? 1 : 0)};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = flat_unless(axis_, ctx.shape(In(0)));
    if (!data.has_rank()) return;
    const int64_t axis = axis_.value_or(0);
    if (surely_less(data[axis], count_))
      ctx.fail("'k' is {}, but there are only {} to choose from", count_, data[axis].str());
    const Shape chosen = count_ > 0 ? data.with(axis, count_) : data;
    ctx.unify(Out(0), result_ == Ranked::mask ? ctx.shape(In(0)) : chosen);
    ctx.unify(Out(1), chosen);
  }
  void infer_types(ShapeContext& ctx) const override {
    ctx.unify(Out(result_ == Ranked::indices ? 0 : 1), index_dtype_);
    if (result_ != Ranked::indices) ctx.same_type({In(0), Out(0)});
  }

  void lower(Emitter& out) const override {
    if (is_empty(out.shape(Out()))) {
      for (size_t i = 0; i < out.output_count(); ++i) out.fit_output(i, out.input(0));
      return;
    }
    const Expr data = input_along(out, axis_).ready(Works::on_numbers);
    const Shape shape = data.shape();
    const int64_t axis = shape.axis(axis_.value_or(0));
    const auto [values, places] = ranking(data, axis);
    note_nan_order(data);
    if (result_ != Ranked::values) {
      out.caveat(Severity::note, "equal values may come in another order than in MXNet, which promises none");
    }
    if (result_ == Ranked::mask) {
      const DType dtype = output_dtype(out);
      const Values inputs = {out.filled(shape, 0, dtype), places, out.filled(places.shape(), 1, dtype)};
      return out.fit_output(out.emit("ScatterElements", inputs, {{"axis", axis}}));
    }
    out.fit_output(0, result_ == Ranked::indices ? places : values);
    if (out.wanted(1)) out.fit_output(1, places);
  }

  std::string detail() const override {
    if (count_ > 0) return fmt::format("{} {}, {}", count_, ascends_ ? "smallest" : "largest", axis_text(axis_));
    return fmt::format("{}, {}", ascends_ ? "ascending" : "descending", axis_text(axis_));
  }

 private:
  // A head that names the best few stays one TopK, which diff can pair with that of any exporter. In a longer list,
  // such as CenterNet's 100 best, ties are common, so it gets the same order in every runtime.
  Ranking ranking(const Expr& data, int64_t axis) const {
    constexpr int64_t kFew = 5;
    const Dim count = count_ > 0 ? count_ : data.shape()[axis];
    const bool is_plain = result_ == Ranked::values || surely_at_most(count, kFew);
    const Order order = ascends_ ? Order::ascending : Order::descending;
    return is_plain ? first_in_order(data, axis, count, order) : first_in_stable_order(data, axis, count, order);
  }

  static Ranked read_result(AttrReader& attrs) {
    const std::string word = attrs.choice("ret_typ", {"both", "indices", "mask", "value"}, "indices");
    if (word == "both") return Ranked::both;
    if (word == "mask") return Ranked::mask;
    return word == "value" ? Ranked::values : Ranked::indices;
  }

  MaybeInt axis_;
  int64_t count_;  // 0 or less: all
  Ranked result_;
  bool ascends_;
  MaybeDType index_dtype_;
};

}  // namespace

void add_orderings(Catalogue& catalogue) {
  using SortResult = std::optional<Ranked>;
  catalogue.add<Ordering>("topk _npx_topk", Family::indexing, SortResult());
  catalogue.add<Ordering>("sort _npi_sort", Family::indexing, SortResult(Ranked::values));
  catalogue.add<Ordering>("argsort _npi_argsort", Family::indexing, SortResult(Ranked::indices));
}

}  // namespace mxviz::mxnet_ops::arrays
