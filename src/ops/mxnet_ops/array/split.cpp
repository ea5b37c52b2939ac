// Operators that cut an array into several along one axis.
#include <algorithm>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/loops.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

class Splitting : public MxnetOperator {
 public:
  explicit Splitting(AttrReader& attrs)
      : axis_(attrs.value_or<int64_t>("axis", 1)), squeezes_(attrs.value_or<bool>("squeeze_axis", false)) {}

  void infer_shapes(ShapeContext& ctx) const override {
    Shape data = ctx.shape(In(0));
    if (!data.has_rank()) return;
    const int64_t axis = data.axis(axis_for(data.rank()));
    const Dims sizes = part_sizes(ctx, data[axis]);
    Dims found;
    for (size_t i = 0; i < sizes.size(); ++i) {
      const Shape part = unify_part(ctx, i, data.with(axis, sizes[i]), axis);
      data = part.with(axis, data[axis]);
      found.push_back(part[axis]);
    }
    if (data[axis].is_unknown()) data[axis] = whole_size(found);
    ctx.unify(In(0), data);
  }

  void lower(Emitter& out) const override {
    const int64_t axis = out.shape(In(0)).axis(axis_for(out.rank(out.input(0))));
    const Values parts = split(out, axis);
    for (size_t i = 0; i < parts.size(); ++i) {
      if (out.wanted(i)) out.set_output(i, squeezes_ ? out.squeeze(parts[i], {axis}) : parts[i]);
    }
  }

 protected:
  virtual int64_t axis_for(int64_t /*rank*/) const { return axis_; }
  virtual Dims part_sizes(ShapeContext& ctx, const Dim& length) const = 0;
  virtual Dim whole_size(const Dims& parts) const = 0;
  virtual Values split(Emitter& out, int64_t axis) const = 0;

  int64_t stated_axis() const { return axis_; }
  bool squeezes() const { return squeezes_; }

 private:
  // Returns all that is known of the part, with its axis still in place.
  Shape unify_part(ShapeContext& ctx, size_t index, const Shape& part, int64_t axis) const {
    if (!squeezes_) return ctx.unify(Out(index), part);
    if (surely_different(part[axis], 1)) {
      ctx.fail("'squeeze_axis' needs parts of size 1, but along axis {} part {} has size {}", axis, index,
               part[axis].str());
    }
    return ctx.unify(Out(index), part.without(axis)).inserted(axis, 1);
  }

  int64_t axis_;
  bool squeezes_;
};

class SliceChannel : public Splitting {
 public:
  explicit SliceChannel(AttrReader& attrs) : Splitting(attrs), count_(attrs.count("num_outputs")) {}

  Ports ports() const override {
    Ports ports = {.inputs = data_inputs("data"), .outputs = numbered_outputs(count_)};
    if (count_ == 1) ports.outputs[0].suffix = "output0";
    return ports;
  }
  std::string detail() const override { return fmt::format("axis {}, {} parts", stated_axis(), count_); }

 private:
  Dims part_sizes(ShapeContext& ctx, const Dim& length) const override {
    const auto count = static_cast<int64_t>(count_);
    const Dim size = ctx.divide_evenly(length, count, fmt::format("axis {}", stated_axis()));
    if (squeezes() && length.is_symbolic()) ctx.same(length, count, "the size of the axis that is split and squeezed");
    return Dims(count_, size);
  }
  Dim whole_size(const Dims& parts) const override {
    const auto known = std::ranges::find_if_not(parts, &Dim::is_unknown);
    return known == parts.end() ? Dim() : *known * std::ssize(parts);
  }
  Values split(Emitter& out, int64_t axis) const override {
    if (count_ == 1) return {out.input(0)};
    return out.emit("Split", {out.input(0)}, {{"axis", axis}}, count_);
  }

  size_t count_;
};

enum class SplitAxis : uint8_t { stated, horizontal, depth };

// Into sections that are as equal as can be, or at given offsets.
class SplitAt : public Splitting {
 public:
  SplitAt(AttrReader& attrs, SplitAxis kind)
      : Splitting(attrs),
        kind_(kind),
        starts_(attrs.required<Ints>("indices")),
        sections_(static_cast<int64_t>(attrs.count("sections", 0, 0))) {
    if (sections_ == 0 && (starts_.empty() || starts_[0] != 0)) {
      attrs.reject("indices",
                   fmt::format("'indices' lists where each part starts, from 0, but is {}", tuple_text(starts_)));
    }
  }

  Ports ports() const override {
    const size_t count = sections_ > 0 ? sections_ : std::max<size_t>(starts_.size(), 1);
    return {.inputs = data_inputs("data"), .outputs = numbered_outputs(count)};
  }
  std::string detail() const override {
    const std::string parts = sections_ > 0 ? fmt::format("{} parts", sections_) : "at " + tuple_text(starts_);
    return kind_ == SplitAxis::stated ? fmt::format("axis {}, {}", stated_axis(), parts) : parts;
  }

 private:
  int64_t axis_for(int64_t rank) const override {
    if (kind_ == SplitAxis::horizontal) return rank > 1 ? 1 : 0;
    return kind_ == SplitAxis::depth ? 2 : stated_axis();
  }

  Dims sizes_within(const Dim& length) const {
    Dims sizes;
    for (int64_t i = 0; i < sections_; ++i) sizes.push_back(ceil_divide(length - i, sections_));
    for (size_t i = 0; sections_ == 0 && i < starts_.size(); ++i) {
      const Dim end = i + 1 < starts_.size() ? starts_[i + 1] : length;
      sizes.push_back(surely_equal(length, 0) ? 0 : end - starts_[i]);
    }
    return sizes;
  }
  Dims part_sizes(ShapeContext& ctx, const Dim& length) const override {
    Dims sizes = sizes_within(length);
    if (std::ranges::any_of(sizes, [](const Dim& size) { return surely_less(size, 0); })) {
      ctx.fail("'indices' must rise from 0 to at most the axis's size {}, but is {}", length.str(),
               tuple_text(starts_));
    }
    return sizes;
  }
  Dim whole_size(const Dims& parts) const override {
    Dim whole = 0;
    for (const Dim& part : parts) whole = whole + part;
    return whole;
  }
  Values split(Emitter& out, int64_t axis) const override {
    const Dim length = out.shape(In(0))[axis];
    if (!length.is_number()) unrolled(sections_, "parts whose size is not fixed", /*nodes_each=*/10);
    const Dims sizes = sizes_within(length);
    if (sizes.size() == 1 || surely_equal(length, 0)) return Values(sizes.size(), out.input(0));
    return out.emit("Split", {out.input(0), out.sizes(sizes)}, {{"axis", axis}}, sizes.size());
  }

  SplitAxis kind_;
  Ints starts_;
  int64_t sections_;
};

}  // namespace

void add_splits(Catalogue& catalogue) {
  catalogue.add<SliceChannel>("SliceChannel split _npx_slice_channel", Family::reshaping);
  catalogue.add<SplitAt>("_split_v2 _npi_split _npi_array_split", Family::reshaping, SplitAxis::stated);
  catalogue.add<SplitAt>("_npi_hsplit", Family::reshaping, SplitAxis::horizontal);
  catalogue.add<SplitAt>("_npi_dsplit", Family::reshaping, SplitAxis::depth);
}

}  // namespace mxviz::mxnet_ops::arrays
