// The operators that put elements in other places. They copy bytes, so they take every dtype.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops::kernels {
namespace {

Array whole_number(DType dtype, int64_t value) { return Array::of_integers(dtype, {}, Ints{value}); }

// The elements of both in one row, so that a position can name either.
Array joined(const Array& front, const Array& back) {
  Array::Bytes bytes(front.bytes().begin(), front.bytes().end());
  bytes.insert(bytes.end(), back.bytes().begin(), back.bytes().end());
  return {front.dtype(), {static_cast<int64_t>(front.size() + back.size())}, std::move(bytes)};
}

Ints counting(size_t count) {
  Ints positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

// Whether a block's channels lie together, or else its places.
bool is_channel_major(const Node& node) { return text_of(node, "mode") == "CRD"; }

// For each place of a padded axis, the element that it shows, or -1 for the constant. Negative pads cut first.
Ints padded_axis(std::string_view mode, int64_t length, int64_t before, int64_t after) {
  decline_if(before < -length || after < -length);
  const int64_t first = std::max<int64_t>(-before, 0);
  const int64_t kept = length - first + std::min<int64_t>(after, 0);
  decline_if(kept < (mode == "constant" ? 0 : 1));
  decline_if(mode == "reflect" && std::max(before, after) >= kept);
  Ints sources(length + before + after, -1);
  for (int64_t place = 0; place < std::ssize(sources); ++place) {
    const int64_t at = place - std::max<int64_t>(before, 0);
    if ((at >= 0 && at < kept) || mode == "edge") {
      sources[place] = first + std::clamp<int64_t>(at, 0, kept - 1);
    } else if (mode == "reflect") {
      sources[place] = first + (at < 0 ? -at : 2 * (kept - 1) - at);
    } else if (mode == "wrap") {
      sources[place] = first + (at % kept + kept) % kept;
    }
  }
  return sources;
}

struct Runs {
  Ints starts;
  int64_t length;
};

// What the index tuples of GatherND and ScatterND select in the data.
Runs selected_runs(const NodeFacts& node, int64_t batch_axes) {
  const Ints& dims = filled_input(node, 0).dims();
  const Array& tuples = input(node, 1);
  const int64_t depth = tuples.dims().back();
  decline_if(depth == 0 || !std::equal(dims.begin(), dims.begin() + batch_axes, tuples.dims().begin()));
  const Ints indices = tuples.integers();
  const Ints strides = strides_of(dims);
  const int64_t batch_size = count_of(std::span(dims).subspan(batch_axes));
  const int64_t tuples_per_batch = count_of(std::span(tuples.dims()).subspan(batch_axes)) / depth;
  Ints starts(indices.size() / depth);
  for (int64_t tuple = 0; tuple < std::ssize(starts); ++tuple) {
    starts[tuple] = tuple / tuples_per_batch * batch_size;
    for (int64_t part = 0; part < depth; ++part) {
      const int64_t axis = batch_axes + part;
      starts[tuple] += index_within(indices[tuple * depth + part], dims[axis]) * strides[axis];
    }
  }
  return {std::move(starts), strides[batch_axes + depth - 1]};
}

Array replaced(const Array& data, const Runs& runs, const Array& updates) {
  const size_t run_bytes = runs.length * size_of(data.dtype());
  const std::span<const std::byte> news = updates.bytes();
  Array::Bytes bytes(data.bytes().begin(), data.bytes().end());
  std::vector<bool> is_written(data.size() / runs.length);
  for (size_t index = 0; index < runs.starts.size(); ++index) {
    const size_t place = runs.starts[index] / runs.length;
    const std::span<const std::byte> update = news.subspan(index * run_bytes, run_bytes);
    const std::span<std::byte> target = std::span(bytes).subspan(place * run_bytes, run_bytes);
    decline_if(is_written[place] && !std::ranges::equal(update, target));  // either may win
    is_written[place] = true;
    std::ranges::copy(update, target.begin());
  }
  return {data.dtype(), data.dims(), std::move(bytes)};
}

using Combine = double (*)(double, double);

Combine combination_named(std::string_view name) {
  if (name == "add") return [](double a, double b) { return a + b; };
  if (name == "mul") return [](double a, double b) { return a * b; };
  if (name == "max") return [](double a, double b) { return std::max(a, b); };
  decline_if(name != "min");
  return [](double a, double b) { return std::min(a, b); };
}

Arrays scattered(const NodeFacts& node, const Runs& runs) {
  const std::string& reduction = text_of(node.node(), "reduction");
  if (reduction == "none") return {replaced(input(node, 0), runs, input(node, 2))};
  const Combine combine = combination_named(reduction);
  const bool is_whole = !is_float(input(node, 0).dtype());
  Numbers values = exact_numbers(input(node, 0));
  const Numbers updates = exact_numbers(input(node, 2));
  decline_nan(values);
  decline_nan(updates);
  for (int64_t index = 0; index < std::ssize(updates); ++index) {
    double& value = values[runs.starts[index / runs.length] + index % runs.length];
    value = combine(value, updates[index]);
    decline_if(is_whole && std::abs(value) >= kExactInDouble);
  }
  return {output(node, values)};
}

// For each element of a stack of matrices, what `choose` makes of its position and of how far above the diagonal it is.
template <typename Choose>
Ints by_diagonal(const Array& matrices, Choose choose) {
  const int64_t rows = matrices.shape()[-2].number();
  const int64_t columns = matrices.dims().back();
  Ints chosen = counting(matrices.size());
  for (int64_t& position : chosen) position = choose(position, position % columns - position / columns % rows);
  return chosen;
}

}  // namespace

Arrays depth_to_space(const NodeFacts& node) {
  const Ints dims = output_dims(node);
  const Array& data = input(node, 0);
  const int64_t block = int_of(node.node(), "blocksize");
  const int64_t height = data.dims()[2];
  const int64_t width = data.dims()[3];
  if (is_channel_major(node.node())) {
    return {
        transposed(data.reshaped({dims[0], dims[1], block, block, height, width}), {0, 1, 4, 2, 5, 3}).reshaped(dims)};
  }
  return {
      transposed(data.reshaped({dims[0], block, block, dims[1], height, width}), {0, 3, 4, 1, 5, 2}).reshaped(dims)};
}

Arrays space_to_depth(const NodeFacts& node) {
  const Ints dims = output_dims(node);
  const Array& data = input(node, 0);
  const int64_t block = int_of(node.node(), "blocksize");
  const Ints order = is_channel_major(node.node()) ? Ints{0, 1, 3, 5, 2, 4} : Ints{0, 3, 5, 1, 2, 4};
  return {transposed(data.reshaped({dims[0], data.dims()[1], dims[2], block, dims[3], block}), order).reshaped(dims)};
}

Arrays eye_like(const NodeFacts& node) {
  const Array& like = input(node, 0);
  decline_if(like.dims().size() != 2);
  const int64_t diagonal = int_of(node.node(), "k");
  const Ints values = by_diagonal(like, [=](int64_t /*position*/, int64_t above) { return above == diagonal ? 1 : 0; });
  return {Array::of_integers(*node.dtype(Out()), like.dims(), values)};
}

Arrays triangle(const NodeFacts& node) {
  const Array& data = input(node, 0);
  const double diagonal = scalar_input(node, 1, 0);
  const double side = int_of(node.node(), "upper") != 0 ? 1 : -1;
  const auto zero = static_cast<int64_t>(data.size());
  const Ints positions = by_diagonal(data, [=](int64_t position, int64_t above) {
    return side * (static_cast<double>(above) - diagonal) >= 0 ? position : zero;
  });
  return {picked(joined(data, whole_number(data.dtype(), 0)), data.dims(), positions)};
}

Arrays gather(const NodeFacts& node) {
  return {taken(input(node, 0), int_of(node.node(), "axis"), input(node, 1).integers()).reshaped(output_dims(node))};
}

Arrays gather_elements(const NodeFacts& node) {
  const Array& data = input(node, 0);
  const Array& indices = input(node, 1);
  return {picked(data, indices.dims(), element_positions(data.dims(), indices, int_of(node.node(), "axis")))};
}

Arrays gather_nd(const NodeFacts& node) {
  const Runs runs = selected_runs(node, int_of(node.node(), "batch_dims"));
  return {copy_runs(input(node, 0), output_dims(node), runs.starts, runs.length)};
}

Arrays scatter_elements(const NodeFacts& node) {
  decline_if(input(node, 1).dims() != input(node, 2).dims());
  return scattered(node, {element_positions(input(node, 0).dims(), input(node, 1), int_of(node.node(), "axis")), 1});
}

Arrays scatter_nd(const NodeFacts& node) { return scattered(node, selected_runs(node, 0)); }

Arrays max_unpool(const NodeFacts& node) {
  const Array& data = input(node, 0);
  decline_if(node.has(In(2)));  // runtimes disagree about which shape the indices then count in
  const Array zeros = broadcast_to(whole_number(data.dtype(), 0), output_dims(node));
  const Ints positions = input(node, 1).integers();
  const auto is_outside = [&](int64_t position) {
    return position < 0 || std::cmp_greater_equal(position, zeros.size());
  };
  decline_if(input(node, 1).dims() != data.dims() || std::ranges::any_of(positions, is_outside));
  return {replaced(zeros, {positions, 1}, data)};
}

Arrays one_hot(const NodeFacts& node) {
  const Array& off_and_on = input(node, 2);
  decline_if(off_and_on.size() != 2);
  const Ints dims = output_dims(node);
  const Lines lines(dims, int_of(node.node(), "axis"));
  const Numbers indices = input(node, 0).numbers();
  const auto depth = static_cast<double>(lines.length);
  Ints positions(count_of(dims));
  for (int64_t line = 0; line < lines.count(); ++line) {
    const double index = indices[line];
    decline_if(index != std::trunc(index));  // the specification drops a fraction, and ONNX Runtime does not
    if (index < -depth || index >= depth) continue;
    positions[lines.start(line) + index_within(static_cast<int64_t>(index), lines.length) * lines.inner] = 1;
  }
  return {picked(off_and_on, dims, positions)};
}

Arrays pad(const NodeFacts& node) {
  const Array& data = filled_input(node, 0);
  const Array fill = node.has(In(2)) ? input(node, 2) : whole_number(data.dtype(), 0);
  decline_if(fill.size() != 1);
  const int64_t rank = std::ssize(data.dims());
  const Ints axes = node.has(In(3)) ? input(node, 3).integers() : counting(rank);
  axis_mask(axes, rank);
  const Ints pads = input(node, 1).integers();
  std::vector<std::pair<int64_t, int64_t>> margins(rank);
  for (size_t index = 0; index < axes.size(); ++index) {
    margins[normal_axis(axes[index], rank)] = {pads[index], pads[index + axes.size()]};
  }

  Ints positions = {0};
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t length = data.dims()[axis];
    const Ints sources = padded_axis(text_of(node.node(), "mode"), length, margins[axis].first, margins[axis].second);
    Ints finer;
    finer.reserve(positions.size() * sources.size());
    for (const int64_t outer : positions) {
      for (const int64_t source : sources) finer.push_back(outer < 0 || source < 0 ? -1 : outer * length + source);
    }
    positions = std::move(finer);
  }
  std::ranges::replace(positions, -1, static_cast<int64_t>(data.size()));
  return {picked(joined(data, fill), output_dims(node), positions)};
}

Arrays reverse_sequence(const NodeFacts& node) {
  const Array& data = input(node, 0);
  const int64_t time_axis = int_of(node.node(), "time_axis");
  decline_if(data.dims().size() < 2 || (time_axis != 0 && time_axis != 1));
  const int64_t batch_axis = 1 - time_axis;
  const Ints lengths = input(node, 1).integers();
  decline_if(int_of(node.node(), "batch_axis") != batch_axis || std::ssize(lengths) != data.dims()[batch_axis]);
  const Ints strides = strides_of(data.dims());
  const Ints leading = {data.dims()[0], data.dims()[1]};
  Ints starts;
  Ints at(2);
  do {
    const int64_t length = lengths[at[batch_axis]];
    decline_if(length < 0 || length > leading[time_axis]);
    const int64_t time = at[time_axis] < length ? length - 1 - at[time_axis] : at[time_axis];
    starts.push_back(time * strides[time_axis] + at[batch_axis] * strides[batch_axis]);
  } while (advance(at, leading));
  return {copy_runs(data, data.dims(), starts, strides[1])};
}

}  // namespace mxviz::onnx_ops::kernels
