#include "diff/trial/run_term.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "diff/align/weights.h"
#include "onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

using Numbers = std::vector<double>;
using Inputs = std::vector<std::optional<Array>>;

constexpr int64_t kNamedSize = 6;
constexpr double kStepsPerElement = 8;  // of being converted and copied, against one multiply-add

int64_t trial_size(const Dim& dim) {
  if (!dim.is_symbolic() || !dim.is_printable()) return dim.number();
  const Dim::Parts parts = dim.parts();
  if (parts.step == Dim::Step::name) return kNamedSize;
  const Dim left = trial_size(parts.left), right = trial_size(parts.right);
  if (parts.step == Dim::Step::add) return (left + right).number();
  if (parts.step == Dim::Step::multiply) return (left * right).number();
  if (parts.step == Dim::Step::floor_divide) return (left / right).number();
  return (parts.step == Dim::Step::min ? min(left, right) : max(left, right)).number();
}

Array as_array(const Numbers& numbers, DType dtype = DType::float64) {
  return Array::of_numbers(dtype, {std::ssize(numbers)}, numbers);
}
Array as_indices(const Ints& values) { return Array::of_integers(DType::int64, {std::ssize(values)}, values); }
int64_t count_of(const Ints& dims) { return Shape(dims).elements().number(); }

double trial_count(const Shape& shape) { return static_cast<double>(count_of(trial_sizes(shape))); }

std::optional<Array> by_onnx(std::string op, const Inputs& inputs, Attributes attributes = {}) {
  Node node{.op = std::move(op), .attributes = std::move(attributes), .outputs = {{}}};
  std::vector<const Array*> values;
  for (const std::optional<Array>& input : inputs) {
    node.inputs.push_back(input ? TensorRef{0} : TensorRef{});
    values.push_back(input ? &*input : nullptr);
  }
  onnx_ops::resolve(node);
  const auto results = onnx_ops::evaluate(node, values);
  return results ? std::optional(results->front()) : std::nullopt;
}

template <typename Change>
Array each_changed(const Array& input, Change change) {
  Numbers numbers = input.numbers();
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = change(numbers[i], i);
  return as_array(numbers, input.dtype());
}

Array by_channel(const Term& term, const Array& input) {
  const Affine& map = term.affine;
  const size_t inner = trial_size(map.inner);
  return each_changed(input, [&](double x, size_t i) {
    const size_t channel = i / inner % map.channels;
    if (term.op == "PRelu") return x < 0 ? x * at(map.scale, channel) : x;
    return x * at(map.scale, channel) + at(map.shift, channel);
  });
}

// For each output position and each place in the kernel, the input position; negative in the padding.
constexpr int64_t kPadding = -1, kUncounted = -2;
Ints taps_of(const Term& term, const Ints& input) {
  const auto ints = [&](std::string_view name) { return *find_value<Ints>(term.attributes, name); };
  const Ints kernel = ints("kernel_shape"), strides = ints("strides"), dilations = ints("dilations"),
             pads = ints("pads");
  const Ints sizes = trial_sizes(term.sizes);
  const Ints output(sizes.begin(), sizes.begin() + std::ssize(kernel));
  const bool counts = sizes.size() > kernel.size();
  const int64_t volume = count_of(kernel);
  Ints taps(count_of(output) * volume);
  for (int64_t tap = 0; tap < std::ssize(taps); ++tap) {
    int64_t position = tap / volume, offset = tap % volume, stride = 1, outside = 0;
    for (size_t axis = kernel.size(); axis-- > 0;) {
      const int64_t at = position % output[axis] * strides[axis] + offset % kernel[axis] * dilations[axis] - pads[axis];
      const int64_t size = input[axis + 2];
      if (at < 0 || at >= size) {
        outside = std::min(outside, counts && at < size + sizes[axis + kernel.size()] ? kPadding : kUncounted);
      }
      taps[tap] += at * stride;
      position /= output[axis], offset /= kernel[axis], stride *= size;
    }
    if (outside < 0) taps[tap] = outside;
  }
  return taps;
}

Array pooled_numbers(const Term& term, const Array& input) {
  const Numbers x = input.numbers();
  const Ints taps = taps_of(term, input.dims());
  const size_t volume = count_of(*find_value<Ints>(term.attributes, "kernel_shape"));
  const size_t plane = x.size() / (input.dims()[0] * input.dims()[1]);
  Numbers result;
  for (size_t start = 0; start < x.size(); start += plane) {
    for (size_t window = 0; window < taps.size(); window += volume) {
      double largest = -kInfinity, sum = 0, count = 0;
      for (const int64_t tap : std::span(taps).subspan(window, volume)) {
        if (tap != kUncounted) ++count;
        if (tap < 0) continue;
        largest = std::max(largest, x[start + tap]);
        sum += x[start + tap];
      }
      result.push_back(term.op == "MaxPool" ? largest : sum / count);
    }
  }
  return as_array(result);
}

// A Dense is a convolution with no spatial axes.
std::optional<Array> convolved_numbers(const Form& form, const Term& term, const Array& input) {
  const Weights weights = Weights::of_layer(form, term, false);
  const bool dense = term.op == kDense;
  const Ints taps = dense ? Ints{0} : taps_of(term, input.dims());
  const size_t groups = dense ? 1 : *find_value<int64_t>(term.attributes, "group");
  const size_t batch = input.dims()[0], filters = weights.dims()[0], depth = weights.dims()[1];
  if (std::cmp_not_equal(depth * groups, input.dims()[1]) || filters % groups != 0) return std::nullopt;
  const size_t volume = weights.row_size() / depth, positions = taps.size() / volume;
  Numbers x = input.numbers();
  const size_t plane = x.size() / (batch * depth * groups);
  for (size_t i = 0; i < x.size(); ++i) x[i] *= at(term.input_scale, i / plane % (depth * groups));
  Numbers result(batch * filters * positions), row(weights.row_size());
  for (size_t filter = 0; filter < filters; ++filter) {
    weights.read(filter * row.size(), row);
    for (size_t n = 0; n < batch; ++n) {
      double* const sums = &result[(n * filters + filter) * positions];
      for (size_t channel = 0; channel < depth; ++channel) {
        const double* const from = &x[((n * groups + filter / (filters / groups)) * depth + channel) * plane];
        for (size_t tap = 0; tap < taps.size(); ++tap) {
          if (taps[tap] >= 0) sums[tap / volume] += from[taps[tap]] * row[channel * volume + tap % volume];
        }
      }
    }
  }
  return by_channel(term, as_array(result));
}

Array resized_numbers(const Term& term, const Array& input) {
  std::span<const double> positions = *find_value<Numbers>(term.attributes, "positions");
  const Ints &axes = *find_value<Ints>(term.attributes, "resized_axes"), output = trial_sizes(term.sizes);
  Numbers x = input.numbers();
  size_t inner = x.size();
  for (size_t axis = 0; axis < output.size(); ++axis) {
    const size_t size = input.dims()[axis];
    inner /= size;
    if (std::ranges::count(axes, static_cast<int64_t>(axis)) == 0) continue;
    Numbers next;
    for (size_t start = 0; start < x.size(); start += size * inner) {
      for (const double position : positions.first(output[axis])) {
        const auto low = static_cast<size_t>(position - 1), high = std::min(low + 1, size - 1);
        const double part = position - std::floor(position);
        for (size_t i = start; i < start + inner; ++i)
          next.push_back(std::lerp(x[i + low * inner], x[i + high * inner], part));
      }
    }
    x = std::move(next);
    positions = positions.subspan(output[axis]);
  }
  return as_array(x);
}

std::optional<Array> sliced_numbers(const Term& term, const Array& input) {
  const int64_t start = trial_size(term.sizes[0]), step = *find_value<int64_t>(term.attributes, "step");
  Ints indices(trial_size(term.sizes[1]));
  for (int64_t i = 0; i < std::ssize(indices); ++i) indices[i] = start + i * step;
  return by_onnx("Gather", {input, as_indices(indices)}, {{"axis", 1}});
}

// The terms that are ONNX operators with their arguments put another way.
std::optional<Array> respelt(const Term& term, const Inputs& inputs) {
  const Array& x = inputs[0].value();
  const auto* axes = find_value<Ints>(term.attributes, "axes");
  if (term.op == "ReduceSum") return by_onnx(term.op, {x, as_indices(*axes)});
  if (term.op.ends_with("Softmax")) {
    return axes->size() == 1 ? by_onnx(term.op, {x}, {{"axis", axes->front()}}) : std::nullopt;
  }
  if (term.op == "Expand") return by_onnx(term.op, {x, as_indices(trial_sizes(term.sizes))});
  if (term.op == "Gather") {
    const auto last = static_cast<double>(x.dims()[1] - 1);
    Numbers indices = inputs[1].value().numbers();
    for (double& index : indices) index = std::clamp(index, 0.0, last);
    return by_onnx(term.op, {x, as_array(indices, DType::int64)}, term.attributes);
  }
  if (term.op == "Pad") {
    const Array value = as_array({*find_value<double>(term.attributes, "value")}, x.dtype()).reshaped({});
    return by_onnx(term.op, {x, as_indices(*find_value<Ints>(term.attributes, "pads")), value},
                   {*find(term.attributes, "mode")});
  }
  return by_onnx(term.op, inputs, term.attributes);
}

}  // namespace

Ints trial_sizes(const Shape& shape) {
  Ints sizes(shape.rank());
  std::ranges::transform(shape, sizes.begin(), trial_size);
  if (std::ranges::any_of(sizes, [](int64_t size) { return size < 0; })) throw Fault("shape", "too small to try");
  return sizes;
}

double cost_of(const Operand& operand) { return operand.present() ? kStepsPerElement * trial_count(operand.shape) : 0; }

double cost_of(const Term& term) {
  double cost = 0, each = kStepsPerElement;  // of the result's elements
  for (const Operand& operand : term.operands) cost += cost_of(operand);
  if (term.is_layer()) {
    each += trial_count(term.operands[1].shape.from(1));
  } else if (const auto* kernel = find_value<Ints>(term.attributes, "kernel_shape")) {
    each += trial_count(Shape(*kernel));
  } else if (term.op == "MatMul") {
    each += trial_count(term.operands[0].shape.from(-1));
  } else if (term.op == "Resize" && term.understood) {
    // One axis may grow before the next shrinks.
    Ints largest = trial_sizes(term.sizes);
    std::ranges::transform(largest, trial_sizes(term.operands[0].shape), largest.begin(), std::ranges::max);
    return cost + each * trial_count(Shape(largest));
  }
  return cost + each * trial_count(term.shape);
}

std::optional<Array> run_term(const Form& form, const Term& term, std::span<const std::optional<Array>> inputs) {
  if (!term.affine.is_known() || !term.has_known_scales() || inputs.empty() || !inputs[0] || inputs[0]->size() == 0)
    return std::nullopt;
  const Array& x = *inputs[0];
  const auto number = [&](std::string_view name) { return *find_value<double>(term.attributes, name); };
  if (!term.understood) return by_onnx(term.op, {inputs.begin(), inputs.end()}, term.attributes);
  if (term.op == kDense || term.op == "Conv") {
    const std::optional<Array>& weights = form[term.operands[1]].value;
    return weights && weights->size() > 0 ? convolved_numbers(form, term, x) : std::nullopt;
  }
  if (term.op == kAffine || term.op == "PRelu") return by_channel(term, x);
  if (term.op == "MaxPool" || term.op == "AveragePool") return pooled_numbers(term, x);
  if (term.op == "Resize") return resized_numbers(term, x);
  if (term.op == "Slice") return sliced_numbers(term, x);
  if (term.op == "Clip") {
    return each_changed(
        x, [low = number("min"), high = number("max")](double v, size_t) { return std::clamp(v, low, high); });
  }
  if (term.op == "Sqrt") {
    return each_changed(x, [epsilon = number("epsilon")](double v, size_t) { return std::sqrt(v + epsilon); });
  }
  if (term.op == "Cast") {
    const Array cast = as_array(x.numbers(), term.dtype.value());
    return is_float(cast.dtype()) ? as_array(cast.numbers()) : cast;
  }
  return term.op == "ConvTranspose" ? std::nullopt : respelt(term, {inputs.begin(), inputs.end()});
}

}  // namespace mxviz::diff
