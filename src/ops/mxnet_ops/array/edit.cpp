// NumPy's insert and delete.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/lowering.h"
#include "ops/mxnet_ops/shared/dtypes.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/shapes.h"
#include "ops/mxnet_ops/shared/sorting.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// How the places along the axis are given: as one number, as a span, or in an input.
enum class Places : uint8_t { one, span, input };

class Editing : public TypedByFirstInput {
 public:
  explicit Editing(AttrReader& attrs)
      : axis_(attrs.optional<int64_t>("axis")),
        index_(attrs.optional<int64_t>("int_ind")),
        span_{attrs.optional<int64_t>("start"), attrs.optional<int64_t>("stop")} {
    const MaybeInt step = attrs.optional<int64_t>("step");
    if (step == 0) attrs.reject("step", "'step' cannot be 0");
    span_.step = step.value_or(1);
    if (step) places_ = Places::span;
    if (index_ && !step) places_ = Places::one;
  }
  std::string detail() const override {
    if (places_ == Places::input) return axis_text(axis_);
    return fmt::format("{}, {}", axis_text(axis_), places_ == Places::one ? std::to_string(*index_) : span_.str());
  }

 protected:
  Shape edited(const NodeFacts& facts) const { return flat_unless(axis_, facts.shape(In(0))); }
  int64_t axis_of(const Shape& shape) const { return shape.axis(axis_.value_or(0)); }
  Places places() const { return places_; }
  const MaybeInt& stated_axis() const { return axis_; }
  const Span& span() const { return span_; }

  // The one place, counted from 0. It must be below `limit`.
  Dim place(const Dim& length, const Dim& limit) const {
    const int64_t index = index_.value_or(0);
    Dim place = index < 0 ? length + index : Dim(index);
    if (surely_less(place, 0) || surely_at_most(limit, place)) {
      throw Fault("shape", fmt::format("index {} is outside an axis of size {}", index, length.str()));
    }
    return place;
  }
  Expr span_positions(Emitter& out, const Dim& length) const {
    return positions(out, span_.count(length), span_.first(length), span_.step);
  }

 private:
  MaybeInt axis_, index_;
  Span span_;
  Places places_ = Places::input;
};

class Delete : public Editing {
 public:
  explicit Delete(AttrReader& attrs) : Editing(attrs) {}
  Ports ports() const override { return {.inputs = data_inputs(places() == Places::input ? "arr obj" : "arr")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = edited(ctx);
    if (!data.has_rank()) return;
    const int64_t axis = axis_of(data);
    const Dim& length = data[axis];
    if (places() == Places::one) place(length, length);
    const Dim deleted = places() == Places::one ? 1 : span().count(length);
    ctx.unify(Out(), data.with(axis, places() == Places::input ? ctx.data_dependent() : length - deleted));
  }

  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Expr data = input_along(out, stated_axis());
    const int64_t axis = axis_of(data.shape());
    const Dim length = data.shape()[axis];
    if (places() == Places::one) {
      const Dim at = place(length, length);
      return out.set_output(out.concat({out.slice(data, axis, 0, at), out.slice(data, axis, at + 1, length)}, axis));
    }
    if (places() == Places::span) return out.set_output(data.gather(axis, survivors(out, length, axis)));
    out.set_output(data.apply("Compress", {!is_among(length, Expr::input(out, 1))}, {{"axis", axis}}));
  }

 private:
  Value survivors(Emitter& out, const Dim& length, int64_t axis) const {
    out.fixed(length, "the size of the axis that it deletes from");
    const int64_t first = span().first(length).number();
    const int64_t count = span().count(length).number();
    const int64_t step = span().step;
    const auto is_deleted = [&](int64_t at) {
      return (at - first) % step == 0 && (at - first) / step >= 0 && (at - first) / step < count;
    };
    const bool is_run = step == 1 || step == -1;
    int64_t at = -1;
    return tabulate(out, {out.shape(Out())[axis]}, DType::int64, [&](int64_t /*index*/) {
      if (is_deleted(++at)) at += is_run ? count : 1;
      return static_cast<double>(at);
    });
  }
};

class Insert : public Editing {
 public:
  Insert(AttrReader& attrs, Places expected) : Editing(attrs), scalar_(attrs.optional<double>("val")) {
    if (places() != expected) {
      attrs.reject(places() == Places::span || expected == Places::span ? "step" : "int_ind",
                   "'int_ind' is for inserting at one index, and 'step' for a slice; an index array takes neither");
    }
  }
  Ports ports() const override {
    return {.inputs =
                data_inputs(fmt::format("arr{}{}", scalar_ ? "" : " values", places() == Places::input ? " obj" : ""))};
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = edited(ctx);
    if (!data.has_rank()) return;
    const int64_t axis = axis_of(data);
    if (places() == Places::one) place(data[axis], data[axis] + 1);
    if (places() == Places::input && ctx.shape(In(index_input())).has_rank() &&
        ctx.shape(In(index_input())).rank() > 1) {
      ctx.fail("the places to insert at must be a number or a list, but are {}", ctx.shape(In(index_input())).str());
    }
    const Dim count = inserted_count(ctx, data);
    const Shape values = values_shape(ctx, data.rank());
    if (places() == Places::one) {
      require_broadcast(ctx, values.permuted(first_axis_moved(data)), data.with(axis, count));
    } else if (!has_scalar_index(ctx)) {
      require_broadcast(ctx, values, data.with(axis, count));
    }
    ctx.unify(Out(), data.with(axis, data[axis] + count));
  }
  void infer_types(ShapeContext& ctx) const override {
    Editing::infer_types(ctx);
    if (places() == Places::input) ctx.unify(In(index_input()), DType::int64);
  }

  void lower(Emitter& out) const override {
    if (lower_if_empty(out)) return;
    const Expr data = input_along(out, stated_axis());
    const Shape shape = data.shape();
    const int64_t axis = axis_of(shape);
    const Dim& length = shape[axis];
    const Dim count = inserted_count(out, shape);
    if (count.is_unknown()) Emitter::block("the number of places to insert at is not fixed");
    if (surely_equal(count, 0)) return out.set_output(data);
    const Value values = out.expand(new_values(out, shape), shape.with(axis, count));
    if (places() == Places::one) {
      const Dim at = place(length, length + 1);
      return out.set_output(
          out.concat({out.slice(data, axis, 0, at), values, out.slice(data, axis, at, length)}, axis));
    }
    // Sorted by these keys, the new elements of a place keep their order, and come before the old one that had it.
    const Expr turns = Expr::integer(out, count + 1);
    const Expr new_keys = new_places(out, length) * turns + positions(out, count);
    const Expr keys = join({new_keys, positions(out, length, count, count + 1)}, 0);
    const Expr order = first_in_order(keys, 0, count + length, Order::ascending).places;
    out.set_output(join({{out, values}, data}, axis).gather(axis, order));
  }

 private:
  size_t index_input() const { return scalar_ ? 1 : 2; }

  // Also while that is not known.
  bool has_scalar_index(const NodeFacts& facts) const {
    return places() == Places::input && !surely_different(facts.shape(In(index_input())), Shape::scalar());
  }

  // With one number as the index, the first axis of the values becomes the one that they are inserted along.
  Ints first_axis_moved(const Shape& data) const {
    Ints axes = all_axes(data.rank());
    std::rotate(axes.begin(), axes.begin() + 1, axes.begin() + axis_of(data) + 1);
    return axes;
  }

  // The values, with as many axes as the array has.
  Shape values_shape(const NodeFacts& facts, int64_t rank) const {
    Shape values = raised_to_rank(scalar_ ? Shape::scalar() : facts.shape(In(1)), rank);
    if (!values.has_rank()) return Shape::of_rank(rank);
    if (surely_different(values.until(-rank).elements(), 1)) {
      throw Fault("shape", fmt::format("cannot insert values of {} into an array of {} axes", values.str(), rank));
    }
    return values.from(-rank);
  }

  // At a single place all the values go in. One number as the index counts them along their first axis.
  Dim inserted_count(const NodeFacts& facts, const Shape& data) const {
    const Shape values = values_shape(facts, data.rank());
    if (places() == Places::one) return values[0];
    const int64_t axis = axis_of(data);
    Dim count = places() == Places::span ? span().count(data[axis]) : facts.shape(In(index_input())).elements();
    if (surely_equal(count, 1)) return values[axis];
    return surely_different(count, 1) || surely_equal(values[axis], 1) || surely_equal(values[axis], count) ? count
                                                                                                            : Dim();
  }

  Value new_values(Emitter& out, const Shape& data) const {
    const DType dtype = output_dtype(out);
    if (scalar_) return out.scalar(*scalar_, dtype);
    const Value values = out.reshape(out.cast(out.input(1), dtype), values_shape(out, data.rank()));
    if (places() != Places::one && !has_scalar_index(out)) return values;
    if (has_scalar_index(out) && !surely_equal(out.shape(values)[0], out.shape(values)[axis_of(data)])) {
      Emitter::block("for these shapes, MXNet makes room for another number of values than it inserts");
    }
    return out.transpose(values, first_axis_moved(data));
  }

  Expr new_places(Emitter& out, const Dim& length) const {
    if (places() == Places::span) return span_positions(out, length);
    const Expr given = Expr::input(out, index_input());
    const Expr from_end = given < 0;
    return where(from_end, given + given.size(length), given);
  }

  std::optional<double> scalar_;
};

}  // namespace

void add_edits(Catalogue& catalogue) {
  catalogue.add<Delete>("_npi_delete", Family::indexing);
  catalogue.add<Insert>("_npi_insert_scalar", Family::indexing, Places::one);
  catalogue.add<Insert>("_npi_insert_slice", Family::indexing, Places::span);
  catalogue.add<Insert>("_npi_insert_tensor", Family::indexing, Places::input);
}

}  // namespace mxviz::mxnet_ops::arrays
