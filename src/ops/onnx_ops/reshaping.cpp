#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"

namespace mxviz::onnx_ops {
namespace {

// What is left of `sizes` after dividing by `others`. Equal factors cancel first, so that N*T*64 over N*T is 64.
Dim remaining_size(ShapeContext& ctx, Dims sizes, const Dims& others) {
  Dims divisors;
  for (const Dim& other : others) {
    const auto twin = std::ranges::find_if(sizes, [&](const Dim& size) { return surely_equal(size, other); });
    if (twin == sizes.end() || other == Dim(0)) {
      divisors.push_back(other);
    } else {
      sizes.erase(twin);
    }
  }
  const Dim total = product(sizes);
  const Dim divisor = product(divisors);
  if (divisor == Dim(0)) return {};
  if (total.is_number() && divisor.is_number() && total.number() % divisor.number() != 0) {
    ctx.fail("the input's {} elements cannot be divided by {} to find the size given as -1",
             ctx.shape(In(0)).elements().str(), product(others).str());
  }
  return total / divisor;
}

void infer_reshape(ShapeContext& ctx) {
  ctx.ranked(In(1), 1);
  std::optional<Dims> target = elements_of(ctx.facts(In(1)));
  if (!target) return;
  const Shape data = ctx.shape(In(0));
  const bool zero_copies = int_of(ctx.node(), "allowzero") == 0;
  std::optional<size_t> inferred;
  Dims others;
  for (size_t axis = 0; axis < target->size(); ++axis) {
    Dim& size = (*target)[axis];
    if (size == Dim(-1) && !inferred) {
      inferred = axis;
      continue;
    }
    if (size.is_number() && size.number() < 0) ctx.fail("the new shape holds {} at axis {}", size.number(), axis);
    if (size == Dim(0) && zero_copies) size = data.has_rank() ? data[static_cast<int64_t>(axis)] : Dim();
    others.push_back(size);
  }
  if (inferred) {
    (*target)[*inferred] = data.has_rank() ? remaining_size(ctx, data.dims(), others) : Dim();
  } else {
    ctx.same(data.elements(), product(*target), "the number of elements before and after reshaping");
  }
  ctx.unify(Out(), *target);
}

void infer_flatten(ShapeContext& ctx) {
  ctx.ranked(Out(), 2);
  const Shape data = ctx.shape(In(0));
  if (!data.has_rank()) return;
  const int64_t given = int_of(ctx.node(), "axis");
  const int64_t axis = given == data.rank() ? given : data.axis(given);
  ctx.unify(Out(), Shape{data.until(axis).elements(), data.from(axis).elements()});
}

void infer_squeeze(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  const std::optional<Ints> axes = ctx.has(In(1)) ? integers_of(ctx.facts(In(1))) : Ints{};
  if (!data.has_rank() || !axes) return;
  const std::vector<bool> listed = axis_mask(*axes, data.rank());
  Dims dims;
  for (int64_t axis = 0; axis < data.rank(); ++axis) {
    if (axes->empty() && data[axis] != Dim(1) && !surely_different(data[axis], 1)) return;
    if (listed[axis]) {
      ctx.same(data[axis], 1, fmt::format("the size of the squeezed axis {}", axis));
    } else if (!axes->empty() || data[axis] != Dim(1)) {
      dims.push_back(data[axis]);
    }
  }
  ctx.unify(Out(), dims);
}

void infer_unsqueeze(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  const std::optional<Ints> axes = integers_of(ctx.facts(In(1)));
  if (!data.has_rank() || !axes) return;
  Dims dims;
  auto next = data.begin();
  for (const bool is_new : axis_mask(*axes, data.rank() + std::ssize(*axes))) dims.push_back(is_new ? 1 : *next++);
  ctx.unify(Out(), dims);
}

Ints permutation(const NodeFacts& node) {
  const int64_t rank = node.shape(In(0)).rank();
  Ints reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  Ints axes = ints_of(node.node(), "perm", reversed);
  if (!std::ranges::is_permutation(axes, reversed)) {
    throw Fault("shape", fmt::format("perm ({}) is not an order of the input's {} axes", fmt::join(axes, ", "), rank));
  }
  return axes;
}

void infer_transpose(ShapeContext& ctx) {
  if (ctx.shape(In(0)).has_rank()) {
    ctx.unify(Out(), ctx.shape(In(0)).permuted(permutation(ctx)));
  } else if (const auto* axes = find_value<Ints>(ctx.node().attributes, "perm")) {
    ctx.ranked(Out(), std::ssize(*axes));
  }
}

Arrays evaluate_transpose(const NodeFacts& node) { return {transposed(*node.facts(In(0)).value, permutation(node))}; }

std::string transpose_detail(const Node& node) { return fmt::format("{}", fmt::join(ints_of(node, "perm"), ", ")); }

void infer_concat(ShapeContext& ctx) {
  const int64_t axis = int_of(ctx.node(), "axis");
  Shape result;
  Dims lengths;
  for (size_t index = 0; index < ctx.input_count(); ++index) {
    const Shape part = ctx.shape(In(index));
    lengths.push_back(part.has_rank() ? part[axis] : Dim());
    if (!part.has_rank()) continue;
    if (!result.has_rank()) result = part;
    if (part.rank() != result.rank()) ctx.fail("the inputs have the ranks {} and {}", result.rank(), part.rank());
    for (int64_t other = 0; other < part.rank(); ++other) {
      if (other == part.axis(axis) || result[other] == part[other]) continue;
      result[other] = ctx.same(result[other], part[other], fmt::format("the size of axis {}", other));
    }
  }
  ctx.unify(Out(), result.with(axis, sum(lengths)));
}

Arrays evaluate_concat(const NodeFacts& node) {
  const Shape shape = node.shape(Out());
  const DType dtype = *node.dtype(Out());
  const auto rows = static_cast<size_t>(shape.until(int_of(node.node(), "axis")).elements().number());
  Array::Bytes bytes(shape.elements().number() * size_of(dtype));
  size_t column = 0;
  for (size_t index = 0; index < node.input_count(); ++index) {
    const std::span<const std::byte> part = node.facts(In(index)).value->bytes();
    const size_t width = part.size() / rows;
    for (size_t row = 0; row < rows && width > 0; ++row) {
      std::copy_n(&part[row * width], width, &bytes[row * (bytes.size() / rows) + column]);
    }
    column += width;
  }
  return {Array(dtype, *shape.numbers(), std::move(bytes))};
}

Dims split_sizes(ShapeContext& ctx, const Dim& length) {
  const auto count = static_cast<int64_t>(ctx.output_count());
  if (ctx.has(In(1))) {
    const std::optional<Ints> numbers = integers_of(ctx.facts(In(1)));
    Dims sizes = numbers ? Dims(numbers->begin(), numbers->end()) : elements_of(ctx.facts(In(1))).value_or(Dims(count));
    if (std::ssize(sizes) != count) ctx.fail("there are {} sizes for {} outputs", sizes.size(), count);
    ctx.same(std::accumulate(sizes.begin(), sizes.end(), Dim(0)), length, "the sum of the sizes and the axis' length");
    return sizes;
  }
  if (!find(ctx.node().attributes, "num_outputs")) {
    return Dims(count, ctx.divide_evenly(length, count, "the length of the axis"));
  }
  Dims sizes(count, ceil_divide(length, count));
  sizes.back() = length - sizes.front() * (count - 1);
  return sizes;
}

void infer_split(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  if (!data.has_rank()) return;
  const int64_t axis = int_of(ctx.node(), "axis");
  const Dims sizes = split_sizes(ctx, data[axis]);
  for (size_t index = 0; index < sizes.size(); ++index) {
    if (surely_less(sizes[index], 0)) ctx.fail("part {} would have the size {}", index, sizes[index].str());
    ctx.unify(Out(index), data.with(axis, sizes[index]));
  }
}

Arrays evaluate_split(const NodeFacts& node) {
  const Array& data = *node.facts(In(0)).value;
  const int64_t axis = data.shape().axis(int_of(node.node(), "axis"));
  const Ints strides = strides_of(data.dims());
  Arrays parts;
  int64_t offset = 0;
  for (size_t index = 0; index < node.output_count(); ++index) {
    const Ints dims = *node.shape(Out(index)).numbers();
    parts.push_back(strided_copy(data, dims, offset, strides));
    offset += dims[axis] * strides[axis];
  }
  return parts;
}

void infer_expand(ShapeContext& ctx) {
  const std::optional<Dims> target = elements_of(ctx.facts(In(1)));
  if (!target) return;
  for (const Dim& size : *target) {
    if (surely_less(size, 0)) ctx.fail("the shape to expand to holds {}", size.str());
  }
  ctx.unify(Out(), ctx.broadcast(ctx.shape(In(0)), *target));
}

Arrays evaluate_expand(const NodeFacts& node) {
  return {broadcast_to(*node.facts(In(0)).value, *node.shape(Out()).numbers())};
}

void infer_tile(ShapeContext& ctx) {
  Shape shape = ctx.shape(In(0));
  if (!shape.has_rank()) return;
  const Dims repeats = elements_of(ctx.facts(In(1))).value_or(Dims(shape.rank()));
  if (std::ssize(repeats) != shape.rank()) ctx.fail("there are {} repeats for {} axes", repeats.size(), shape.rank());
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (surely_less(repeats[axis], 0)) ctx.fail("axis {} is repeated {} times", axis, repeats[axis].str());
    shape[axis] = shape[axis] * repeats[axis];
  }
  ctx.unify(Out(), shape);
}

Arrays evaluate_tile(const NodeFacts& node) {
  const Array& data = *node.facts(In(0)).value;
  const Ints repeats = node.facts(In(1)).value->integers();
  const Ints old_strides = strides_of(data.dims());
  Ints dims;
  Ints strides;
  for (size_t axis = 0; axis < repeats.size(); ++axis) {
    dims.insert(dims.end(), {repeats[axis], data.dims()[axis]});
    strides.insert(strides.end(), {0, old_strides[axis]});
  }
  return {strided_copy(data, dims, 0, strides).reshaped(*node.shape(Out()).numbers())};
}

void infer_blocks(ShapeContext& ctx) {
  const Shape data = ctx.ranked(In(0), 4);
  const Dim block = int_of(ctx.node(), "blocksize");
  if (ctx.node().op == "DepthToSpace") {
    const Dim channels = ctx.divide_evenly(data[1], block * block, "the input's channels");
    ctx.unify(Out(), Shape{data[0], channels, data[2] * block, data[3] * block});
  } else {
    ctx.unify(Out(), Shape{data[0], data[1] * block * block, ctx.divide_evenly(data[2], block, "the input's height"),
                           ctx.divide_evenly(data[3], block, "the input's width")});
  }
}

void infer_reverse_sequence(ShapeContext& ctx) {
  require_rank_at_least(ctx, 2);
  const Shape data = ctx.unify(Out(), ctx.shape(In(0)));
  ctx.unify(In(1), Shape{data.has_rank() ? data[int_of(ctx.node(), "batch_axis")] : Dim()});
}

constexpr Definition blocks(std::string_view name, std::string_view attributes, Arrays (*evaluate)(const NodeFacts&)) {
  return {.name = name,
          .family = Family::reshaping,
          .ports = "input:T -> output:T",
          .attributes = attributes,
          .infer = infer_blocks,
          .evaluate = evaluate,
          .moves = true,
          .complete = [](Node& node) { require_at_least(node, "blocksize", 1); },
          .detail = [](const Node& node) { return fmt::format("block {}", int_of(node, "blocksize")); }};
}

constexpr Definition rearranges(std::string_view name, std::string_view ports, std::string_view attributes,
                                void (*infer)(ShapeContext&),
                                Arrays (*evaluate)(const NodeFacts&) = reshape_first_input,
                                std::string (*detail)(const Node&) = nullptr) {
  return {name, Family::reshaping, ports, attributes, infer, evaluate, true, nullptr, nullptr, detail};
}

// clang-format off
constexpr Definition kReshaping[] = {
    rearranges("Identity", "input:T -> output:T", "", like_first_input),
    rearranges("Reshape", "data:T shape:int64 -> reshaped:T", "allowzero:int=0", infer_reshape),
    rearranges("Flatten", "input:T -> output:T", "axis:int=1", infer_flatten),
    rearranges("Squeeze", "data:T axes?:int64:list -> squeezed:T", "", infer_squeeze),
    rearranges("Unsqueeze", "data:T axes:int64 -> expanded:T", "", infer_unsqueeze),
    rearranges("Transpose", "data:T -> transposed:T", "perm:ints", infer_transpose, evaluate_transpose, transpose_detail),
    rearranges("Concat", "inputs...:T -> result:T", "axis:int!", infer_concat, evaluate_concat, axis_detail),
    // With num_outputs, which is opset 18's, the last part may be shorter.
    rearranges("Split", "input:T split?:int64 -> outputs...:T", "axis:int=0 num_outputs:int", infer_split, evaluate_split,
               axis_detail),
    rearranges("Expand", "input:T shape:int64 -> output:T", "", infer_expand, evaluate_expand),
    rearranges("Tile", "input:T repeats:int64:list -> output:T", "", infer_tile, evaluate_tile),
    blocks("DepthToSpace", "blocksize:int! mode:string=DCR|CRD", kernels::depth_to_space),
    blocks("SpaceToDepth", "blocksize:int! mode:string=DCR|CRD", kernels::space_to_depth),
    {"ReverseSequence", Family::reshaping, "input:T sequence_lens:int64 -> Y:T", "batch_axis:int=1 time_axis:int=0",
     infer_reverse_sequence, kernels::reverse_sequence, true},
};
// clang-format on

}  // namespace

Definitions reshaping_operators() { return kReshaping; }

}  // namespace mxviz::onnx_ops
