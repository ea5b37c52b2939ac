// Convolution and pooling.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/layers.h"
#include "ops/onnx_ops/kernels/matrix.h"
#include "ops/onnx_ops/windows.h"

namespace mxviz::onnx_ops::kernels {
namespace {

// A tap is the element of a plane that one place of the window lies on, or one of these.
constexpr int64_t kInPadding = -1;
constexpr int64_t kBeyondPadding = -2;  // as the last window may be, with ceil_mode

// Goes through the positions of the window, a few at a time, so that their taps take little room.
class Sweep {
 public:
  Sweep(const NodeFacts& node, int64_t channels_at_once) : axes_(window_axes(node)), at_(axes_.size()) {
    for (const WindowAxis& axis : axes_) {
      extents_.push_back(axis.positions);
      plane *= axis.length;
      positions *= axis.positions;
      volume *= axis.kernel;
    }
    constexpr int64_t kCachedTaps = 1 << 15;
    constexpr int64_t kFewest = 16;  // for which it is worth reading the weights again
    most_ = std::max(kCachedTaps / volume / channels_at_once, kFewest);
  }

  bool next() {
    first += count;
    count = std::min(most_, positions - first);
    taps_.resize(count * volume);
    for (int64_t index = 0; index < count; ++index) {
      list_taps(&taps_[index * volume]);
      advance(at_, extents_);
    }
    return count > 0;
  }

  std::span<const int64_t> taps(int64_t index) const { return std::span(taps_).subspan(index * volume, volume); }

  int64_t plane = 1;  // the elements of one channel that the window slides over
  int64_t positions = 1;
  int64_t volume = 1;  // the places of the window
  int64_t first = 0;   // the present positions
  int64_t count = 0;

 private:
  // Each axis turns every tap so far into `kernel` of them, from the back so that none is overwritten unread.
  void list_taps(int64_t* taps) const {
    taps[0] = 0;
    int64_t listed = 1;
    for (size_t index = 0; index < axes_.size(); ++index) {
      const WindowAxis& axis = axes_[index];
      for (int64_t tap = listed; tap-- > 0;) {
        const int64_t outer = taps[tap];
        for (int64_t place = 0; place < axis.kernel; ++place) {
          int64_t at = axis.element(at_[index], place);
          if (at < 0 || at >= axis.length) at = at < axis.length + axis.pad_after ? kInPadding : kBeyondPadding;
          taps[tap * axis.kernel + place] = outer < 0 || at < 0 ? std::min(outer, at) : outer * axis.length + at;
        }
      }
      listed *= axis.kernel;
    }
  }

  std::vector<WindowAxis> axes_;
  Ints at_;
  Ints extents_;
  Ints taps_;
  int64_t most_;
};

// For each present position, what the window sees in `channels` planes.
void collect_patches(const Sweep& sweep, const double* planes, int64_t channels, Numbers& patches) {
  patches.resize(sweep.count * channels * sweep.volume);
  double* next = patches.data();
  for (int64_t index = 0; index < sweep.count; ++index) {
    const std::span<const int64_t> taps = sweep.taps(index);
    for (int64_t channel = 0; channel < channels; ++channel) {
      const double* const plane = planes + channel * sweep.plane;
      for (const int64_t tap : taps) *next++ = tap < 0 ? 0 : plane[tap];
    }
  }
}

// The reverse: adds each patch to where it lies.
void spread_patches(const Sweep& sweep, const Numbers& patches, int64_t channels, double* planes) {
  const double* next = patches.data();
  for (int64_t index = 0; index < sweep.count; ++index) {
    const std::span<const int64_t> taps = sweep.taps(index);
    for (int64_t channel = 0; channel < channels; ++channel) {
      double* const plane = planes + channel * sweep.plane;
      for (const int64_t tap : taps) {
        if (tap >= 0) plane[tap] += *next;
        ++next;
      }
    }
  }
}

Arrays with_bias(const NodeFacts& node, Numbers sums) {
  if (node.has(In(2))) {
    const Lines channels(output_dims(node), 1);
    const Numbers biases = input(node, 2).numbers();
    for (int64_t plane = 0; plane < channels.outer * channels.length; ++plane) {
      const double bias = biases[plane % channels.length];
      for (double& sum : std::span(sums).subspan(plane * channels.inner, channels.inner)) sum += bias;
    }
  }
  return {output(node, sums)};
}

// What a pooling makes of the elements in one window.
class Pool {
 public:
  explicit Pool(const Node& node) : takes_largest_(node.op.ends_with("MaxPool")) {
    if (!node.op.ends_with("LpPool")) return;
    power_ = static_cast<double>(int_of(node, "p"));
    decline_if(power_ < 1);
  }

  // An average is over `zeros` further elements.
  double of(std::span<const double> values, int64_t zeros) const {
    decline_if(values.empty());
    if (takes_largest_) {
      decline_nan(values);
      const double largest = std::ranges::max(values);
      decline_if(largest == -std::numeric_limits<double>::infinity());  // ONNX Runtime starts from the lowest number
      return largest;
    }
    if (power_ == 0) {
      return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(std::ssize(values) + zeros);
    }
    double sum = 0;
    for (const double value : values) sum += std::pow(std::abs(value), power_);
    return std::pow(sum, 1 / power_);
  }

 private:
  bool takes_largest_;
  double power_ = 0;
};

bool outgrows_axis(const WindowAxis& axis) { return axis.element(0, axis.kernel - 1) >= axis.length + axis.pad_after; }

// MaxPool's second output counts a plane's elements with the first axis running fastest, if it has a storage_order.
int64_t in_column_order(int64_t tap, std::span<const int64_t> plane) {
  int64_t index = 0;
  for (size_t axis = plane.size(); axis-- > 0;) {
    index = index * plane[axis] + tap % plane[axis];
    tap /= plane[axis];
  }
  return index;
}

}  // namespace

Numbers convolution_sums(const NodeFacts& node, const Array& data, const Array& weights) {
  const int64_t groups = int_of(node.node(), "group");
  const int64_t filters = weights.dims()[0] / groups;
  const int64_t channels = weights.dims()[1];
  const Numbers values = data.numbers();
  Numbers sums(count_of(output_dims(node)));
  Numbers patches;
  Numbers products;
  for (Sweep sweep(node, channels); sweep.next();) {
    const int64_t inner = channels * sweep.volume;
    for (int64_t part = 0; part < data.dims()[0] * groups; ++part) {
      collect_patches(sweep, &values[part * channels * sweep.plane], channels, patches);
      products.assign(sweep.count * filters, 0);
      add_product(patches, {weights, part % groups * filters * inner, inner, filters, true}, products);
      for (int64_t filter = 0; filter < filters; ++filter) {
        double* const target = &sums[(part * filters + filter) * sweep.positions + sweep.first];
        for (int64_t index = 0; index < sweep.count; ++index) target[index] = products[index * filters + filter];
      }
    }
  }
  return sums;
}

Arrays convolution(const NodeFacts& node) {
  return with_bias(node, convolution_sums(node, float_input(node, 0), float_input(node, 1)));
}

Arrays transposed_convolution(const NodeFacts& node) {
  const Array& data = float_input(node, 0);
  const Array& weights = float_input(node, 1);
  const int64_t groups = int_of(node.node(), "group");
  decline_if(weights.dims()[0] % groups != 0);
  const int64_t channels = weights.dims()[0] / groups;
  const int64_t filters = weights.dims()[1];
  const Numbers values = data.numbers();
  Numbers sums(count_of(output_dims(node)));
  Numbers factors;
  Numbers patches;
  for (Sweep sweep(node, filters); sweep.next();) {
    const int64_t columns = filters * sweep.volume;
    factors.resize(sweep.count * channels);
    for (int64_t part = 0; part < data.dims()[0] * groups; ++part) {
      for (int64_t channel = 0; channel < channels; ++channel) {
        const double* const source = &values[(part * channels + channel) * sweep.positions + sweep.first];
        for (int64_t index = 0; index < sweep.count; ++index) factors[index * channels + channel] = source[index];
      }
      patches.assign(sweep.count * columns, 0);
      add_product(factors, {weights, part % groups * channels * columns, channels, columns}, patches);
      spread_patches(sweep, patches, filters, &sums[part * filters * sweep.plane]);
    }
  }
  return with_bias(node, std::move(sums));
}

Arrays pooling(const NodeFacts& node) {
  const Array& data = node.node().op == "MaxPool" ? filled_input(node, 0) : float_input(node, 0);
  const Pool pool(node.node());
  const auto is_set = [&](std::string_view name) {
    return find(node.node().attributes, name) && int_of(node.node(), name) != 0;
  };
  const bool counts_padding = is_set("count_include_pad");
  const bool by_columns = is_set("storage_order");
  // ONNX Runtime counts all of a window that is longer than its axis at some opsets, and not at others.
  decline_if(counts_padding && !is_set("ceil_mode") && std::ranges::any_of(window_axes(node), outgrows_axis));
  const Numbers values = exact_numbers(data);
  Numbers results(count_of(output_dims(node)));
  Numbers indices(node.has(Out(1)) ? results.size() : 0);
  Ints inside;
  Numbers seen;
  for (Sweep sweep(node, 1); sweep.next();) {
    for (int64_t index = 0; index < sweep.count; ++index) {
      inside.clear();
      std::ranges::copy_if(sweep.taps(index), std::back_inserter(inside), [](int64_t tap) { return tap >= 0; });
      const int64_t zeros = counts_padding ? std::ranges::count(sweep.taps(index), kInPadding) : 0;
      seen.resize(inside.size());
      for (int64_t plane = 0; plane < data.dims()[0] * data.dims()[1]; ++plane) {
        const int64_t start = plane * sweep.plane;
        const int64_t at = plane * sweep.positions + sweep.first + index;
        std::ranges::transform(inside, seen.begin(), [&](int64_t tap) { return values[start + tap]; });
        results[at] = pool.of(seen, zeros);
        if (indices.empty()) continue;
        const int64_t tap = inside[std::ranges::find(seen, results[at]) - seen.begin()];
        indices[at] =
            static_cast<double>(start + (by_columns ? in_column_order(tap, std::span(data.dims()).subspan(2)) : tap));
      }
    }
  }
  if (indices.empty()) return {output(node, results)};
  return {output(node, results), output(node, indices, 1)};
}

Arrays global_pooling(const NodeFacts& node) {
  const Array& data = float_input(node, 0);
  const Pool pool(node.node());
  Numbers results(data.dims()[0] * data.dims()[1]);
  Numbers plane(data.size() / results.size());
  for (size_t index = 0; index < results.size(); ++index) {
    data.read(index * plane.size(), plane);
    results[index] = pool.of(plane, 0);
  }
  return {output(node, results)};
}

// Of finding and following the taps. A convolution has its multiply-adds besides.
double window_steps(const NodeFacts& node) {
  const bool is_transposed = node.node().op == "ConvTranspose";
  const Shape windows = node.shape(is_transposed ? In(0) : Out());
  const Shape planes = node.shape(is_transposed ? Out() : In(0)).until(2);
  const auto count = [](const Shape& shape) { return static_cast<double>(shape.elements().number()); };
  const double taps = count(windows.from(2)) * count(window_shape(node));
  const double steps_per_tap = node.node().op == "LpPool" ? kStepsPerFunction : 2;
  return taps * (kStepsPerElement + steps_per_tap * count(planes));
}

}  // namespace mxviz::onnx_ops::kernels
