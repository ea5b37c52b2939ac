// Reshape with its special codes, and the operators that are like it.
#include <algorithm>
#include <array>
#include <span>

#include "ops/mxnet_ops/array/families.h"
#include "ops/mxnet_ops/array/rules.h"
#include "ops/mxnet_ops/shared/axes.h"

namespace mxviz::mxnet_ops::arrays {
namespace {

// What one number of a target shape asks for. A cursor walks along the input's axes meanwhile.
enum class Code : uint8_t { size, infer, copy, copy_rest, merge, split, drop };

// The meanings of 0, -1, -2, ...
using CodeTable = std::span<const Code>;
constexpr std::array kClassicCodes = {Code::copy, Code::infer, Code::copy_rest, Code::merge, Code::split};
constexpr std::array kNumpyCodes = {Code::size, Code::infer};
constexpr std::array kExtendedCodes = {Code::size,      Code::infer, Code::copy, Code::drop,
                                       Code::copy_rest, Code::merge, Code::split};

struct ReshapeStep {
  Code code;
  int64_t first = 0, second = 0;  // the size, or the two parts of a split
  size_t place = 0;               // in the attribute
};

std::vector<ReshapeStep> parse_steps(AttrReader& attrs, std::string_view key, const Ints& numbers, CodeTable codes) {
  std::vector<ReshapeStep> steps;
  const auto refuse = [&](const std::string& why) {
    attrs.reject(key, fmt::format("'{}' {}", key, why));
    return std::vector<ReshapeStep>{};
  };
  for (size_t i = 0; i < numbers.size(); ++i) {
    const int64_t number = numbers[i];
    if (number <= -std::ssize(codes)) return refuse(fmt::format("has {}, which is no size and no code", number));
    ReshapeStep step{.code = number > 0 ? Code::size : codes[-number], .first = number, .place = i};
    if (step.code == Code::split) {
      if (i + 2 >= numbers.size()) return refuse(fmt::format("lacks the two sizes that go with {}", number));
      step.first = numbers[++i];
      step.second = numbers[++i];
      if (std::min(step.first, step.second) < -1 || std::max(step.first, step.second) < 1) {
        return refuse(fmt::format("cannot split an axis into {} and {}", step.first, step.second));
      }
    }
    steps.push_back(step);
  }
  if (std::ranges::count(steps, Code::infer, &ReshapeStep::code) > 1) return refuse("can leave only one size to infer");
  return steps;
}

// Follows the steps along an input. Axes that are copied, merged or split cancel out of the element count, so the
// size to infer is known even when they are not.
class ReshapeWalk {
 public:
  ReshapeWalk(ShapeContext& ctx, Dims input) : ctx_(ctx), input_(std::move(input)) {}

  void follow(const ReshapeStep& step) {
    switch (step.code) {
      case Code::size:
        given_ = given_ * step.first;
        output.emplace_back(step.first);
        return pass();
      case Code::infer:
        inferred = output.size();
        output.emplace_back();
        return pass();
      case Code::copy:
        return copy();
      case Code::copy_rest:
        while (cursor_ < input_.size()) copy();
        return;
      case Code::merge:
        output.push_back(take());
        output.back() = output.back() * take();
        return;
      case Code::split:
        return split(step);
      case Code::drop:
        ctx_.same(take(), 1, "the size of the axis that is dropped");
        return;
    }
  }

  // False when the elements cannot fill the output.
  bool finish() {
    while (cursor_ < input_.size()) pass();
    if (inferred) {
      if (surely_equal(given_, 0) || surely_different(passed_ % given_, 0)) return false;
      output[*inferred] = ctx_.divide_evenly(passed_, given_, "the input's number of elements");
    } else if (!surely_equal(product(input_), product(output))) {
      if (surely_different(passed_, given_)) return false;
      ctx_.same(passed_, given_, "the number of elements");
    }
    return true;
  }

  Dims output;
  std::optional<size_t> inferred;                 // an axis of the output
  std::vector<std::pair<size_t, size_t>> copies;  // an axis of the input, and one of the output

 private:
  Dim take() {
    if (cursor_ >= input_.size()) ctx_.fail("the target shape uses more axes than the input's {}", input_.size());
    return input_[cursor_++];
  }
  void pass() {
    if (cursor_ < input_.size()) passed_ = passed_ * take();
  }
  void copy() {
    copies.emplace_back(cursor_, output.size());
    output.push_back(take());
  }
  void split(const ReshapeStep& step) {
    const Dim whole = take();
    const auto part = [&](int64_t size, int64_t other) {
      return size == -1 ? ctx_.divide_evenly(whole, other, "the axis that is split") : Dim(size);
    };
    output.push_back(part(step.first, step.second));
    output.push_back(part(step.second, step.first));
    if (step.first != -1 && step.second != -1) {
      ctx_.same(whole, Dim(step.first) * step.second, "the size of the axis that is split");
    }
  }

  ShapeContext& ctx_;
  Dims input_;
  size_t cursor_ = 0;
  Dim passed_ = 1, given_ = 1;  // the products of the sizes that do not cancel, in the input and in the output
};

class CodedReshape : public MxnetOperator {
 public:
  void infer_shapes(ShapeContext& ctx) const override {
    Dims data = ctx.shape(In(0)).dims();
    if (!ctx.shape(In(0)).has_rank()) return infer_from_target_alone(ctx);
    ReshapeWalk walk(ctx, oriented(data));
    for (const ReshapeStep& step : steps_) walk.follow(step);
    if (!walk.finish()) {
      ctx.fail("cannot reshape {} ({} elements) to {}", Shape(data).str(), product(data).str(), tuple_text(target_));
    }
    adjust(ctx, walk);
    const Dims result = oriented(ctx.unify(Out(), oriented(walk.output)).dims());
    data = oriented(data);
    for (const auto& [from, to] : walk.copies) data[from] = result[to];
    ctx.unify(In(0), oriented(data));
    deduce_input_size(ctx);
  }
  void lower(Emitter& out) const override { out.set_output(out.reshape(out.input(0), out.shape(Out()))); }
  std::string detail() const override { return tuple_text(target_) + (reverse_ ? " reversed" : ""); }

 protected:
  void set_target(AttrReader& attrs, std::string_view key, Ints target, bool reverse, CodeTable codes) {
    target_ = std::move(target);
    reverse_ = reverse;
    steps_ = parse_steps(attrs, key, oriented(target_), codes);
  }
  virtual void adjust(const ShapeContext& /*ctx*/, ReshapeWalk& /*walk*/) const {}
  const std::vector<ReshapeStep>& steps() const { return steps_; }

 private:
  template <typename T>
  std::vector<T> oriented(std::vector<T> values) const {
    if (reverse_) std::ranges::reverse(values);
    return values;
  }

  void infer_from_target_alone(ShapeContext& ctx) const {
    const auto stated = [](int64_t size) { return size == -1 ? Dim() : Dim(size); };
    Dims result;
    for (const ReshapeStep& step : steps_) {
      if (step.code == Code::copy_rest) return;
      if (step.code == Code::drop) continue;
      result.push_back(step.code == Code::size || step.code == Code::split ? stated(step.first) : Dim());
      if (step.code == Code::split) result.push_back(stated(step.second));
    }
    ctx.unify(Out(), oriented(result));
  }

  Ints target_;
  bool reverse_ = false;
  std::vector<ReshapeStep> steps_;
};

class Reshape : public CodedReshape {
 public:
  explicit Reshape(AttrReader& attrs) {
    const Ints shape = attrs.optional_or<Ints>("shape", {}).value_or(Ints{});
    const bool reverse = attrs.value_or<bool>("reverse", false);
    Ints old_shape = attrs.optional_or<Ints>("target_shape", {}).value_or(Ints{});
    const bool keep_highest = attrs.value_or<bool>("keep_highest", false);
    has_target_ = !shape.empty() || !old_shape.empty() || attrs.numpy_mode();
    if (!shape.empty() || old_shape.empty()) {
      set_target(attrs, "shape", shape, reverse, kClassicCodes);
      return;
    }
    std::ranges::replace(old_shape, 0, -1);
    if (keep_highest) old_shape[0] = 0;
    set_target(attrs, "target_shape", old_shape, false, kClassicCodes);
  }

  void infer_shapes(ShapeContext& ctx) const override {
    if (has_target_) return CodedReshape::infer_shapes(ctx);
    deduce_input_size(ctx);
  }

 private:
  // MXNet stores the inferred size at the place that -1 has in the attribute, which after -2 or -4 is another axis.
  // The model still runs if that axis has size 1, and then the two have changed places.
  void adjust(const ShapeContext& ctx, ReshapeWalk& walk) const override {
    if (!walk.inferred) return;
    const size_t place = std::ranges::find(steps(), Code::infer, &ReshapeStep::code)->place;
    if (place == *walk.inferred) return;
    const bool is_beyond = place >= walk.output.size();
    if (surely_different(walk.output[is_beyond ? *walk.inferred : place], 1)) {
      throw Fault("shape",
                  fmt::format("MXNet cannot run the target shape {} on {}: it misplaces a -1 that follows -2 or -4",
                              detail(), ctx.shape(In(0)).str()),
                  "write the size in place of -1, or reshape in two steps");
    }
    if (is_beyond || !surely_equal(walk.output[place], 1)) return;
    std::swap(walk.output[place], walk.output[*walk.inferred]);
    walk.copies.clear();
  }

  bool has_target_;
};

class NumpyReshape : public CodedReshape {
 public:
  NumpyReshape(AttrReader& attrs, bool extended) {
    const auto target = attrs.required<Ints>("newshape");
    const bool reverse = extended && attrs.value_or<bool>("reverse", false);
    attrs.choice("order", {"C"}, "C");
    set_target(attrs, "newshape", target, reverse, extended ? CodeTable(kExtendedCodes) : CodeTable(kNumpyCodes));
  }
  Ports ports() const override { return {.inputs = data_inputs("a")}; }
};

// Replaces a run of the first input's axes by a run of the second's.
class ReshapeLike : public TypedByFirstInput {
 public:
  explicit ReshapeLike(AttrReader& attrs)
      : replaced_{attrs.optional<int64_t>("lhs_begin"), attrs.optional<int64_t>("lhs_end")},
        taken_{attrs.optional<int64_t>("rhs_begin"), attrs.optional<int64_t>("rhs_end")} {}
  Ports ports() const override { return {.inputs = data_inputs("lhs rhs")}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape data = ctx.shape(In(0));
    const Shape like = ctx.shape(In(1));
    if (!data.has_rank() || !like.has_rank()) return;
    const auto [begin, end] = run_of_axes(ctx, replaced_, data, "lhs");
    const auto [like_begin, like_end] = run_of_axes(ctx, taken_, like, "rhs");
    const Shape result = data.until(begin) + like.slice(like_begin, like_end) + data.from(end);
    ctx.same(data.elements(), result.elements(), "the number of elements");
    ctx.unify(Out(), result);
  }
  void lower(Emitter& out) const override { out.set_output(out.reshape(out.input(0), out.shape(Out()))); }

 private:
  static std::pair<int64_t, int64_t> run_of_axes(const ShapeContext& ctx, const Span& span, const Shape& shape,
                                                 std::string_view side) {
    const int64_t rank = shape.rank();
    const auto from_start = [&](int64_t axis) { return axis < 0 ? axis + rank : axis; };
    const int64_t begin = from_start(span.begin.value_or(0));
    const int64_t end = from_start(span.end.value_or(rank));
    if (begin < 0 || begin >= end || end > rank) {
      ctx.fail("{0}_begin:{0}_end is {1}, which is not a run of the {2} axes of {0}", side, span.str(), rank);
    }
    return {begin, end};
  }

  Span replaced_, taken_;
};

// The codes come in a tensor, so not even the rank of the output is known.
class DynamicReshape : public TypedByFirstInput {
 public:
  explicit DynamicReshape(AttrReader& attrs) { attrs.ignore_rest(); }
  Ports ports() const override { return {.inputs = data_inputs("data shape")}; }
  void infer_shapes(ShapeContext& ctx) const override { ctx.ranked(In(1), 1); }
};

}  // namespace

void add_reshapes(Catalogue& catalogue) {
  catalogue.add<Reshape>("Reshape reshape", Family::reshaping);
  catalogue.add<NumpyReshape>("_np_reshape", Family::reshaping, false);
  catalogue.add<NumpyReshape>("_npx_reshape _npi_reshape", Family::reshaping, true);
  catalogue.add<ReshapeLike>("reshape_like _npx_reshape_like", Family::reshaping);
  catalogue.add<DynamicReshape>("_contrib_dynamic_reshape", Family::reshaping).infers = false;
}

}  // namespace mxviz::mxnet_ops::arrays
