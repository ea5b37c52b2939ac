// The operators that read an image at places that another input gives. Coordinates are float32, as in ONNX Runtime.
#include <algorithm>
#include <cmath>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/interpolation.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/matrix.h"
#include "ops/onnx_ops/kernels/operands.h"
#include "ops/onnx_ops/windows.h"

namespace mxviz::onnx_ops::kernels {
namespace {

// The shares in a plane, from those in its outer axes and those along one more.
Shares crossed(const Shares& outer, const Shares& inner, int64_t length) {
  Shares shares;
  shares.reserve(outer.size() * inner.size());
  for (const Share& row : outer) {
    for (const Share& column : inner) shares.push_back({row.index * length + column.index, row.weight * column.weight});
  }
  return shares;
}

double sample(const double* plane, const Shares& shares) {
  double sum = 0;
  for (const Share& share : shares) sum += share.weight * plane[share.index];
  return sum;
}

int64_t reflected(int64_t index, int64_t length, bool repeats_ends) {
  const int64_t period = 2 * (repeats_ends ? length : length - 1);
  decline_if(period == 0);
  const int64_t phase = (index % period + period) % period;
  return phase < length ? phase : period - phase - (repeats_ends ? 1 : 0);
}

Shares grid_shares(const Node& node, float normalised, int64_t length) {
  const bool aligns_corners = int_of(node, "align_corners") != 0;
  const auto size = static_cast<float>(length);
  const float coordinate = aligns_corners ? (normalised + 1) / 2 * (size - 1) : ((normalised + 1) * size - 1) / 2;
  const std::string& mode = text_of(node, "mode");
  Shares shares = mode == "bicubic" ? cubic_shares(coordinate, -0.75)
                                    : linear_shares(mode == "nearest" ? std::nearbyint(coordinate) : coordinate);
  const std::string& padding = text_of(node, "padding_mode");
  if (padding == "zeros") return without_outside(std::move(shares), length);
  if (padding == "border") return clamped(std::move(shares), length);
  for (Share& share : shares) share.index = reflected(share.index, length, !aligns_corners);
  return shares;
}

// One axis of a region of RoiAlign.
struct Bins {
  Bins(const Node& node, const double* corners, bool is_vertical) {
    const std::string& mode = text_of(node, "coordinate_transformation_mode");
    const bool is_centred = mode == "half_pixel";
    decline_if(!is_centred && mode != "output_half_pixel");
    const auto scale = static_cast<float>(float_of(node, "spatial_scale"));
    const float offset = is_centred ? 0.5F : 0;
    start = static_cast<float>(corners[is_vertical ? 1 : 0]) * scale - offset;
    const float extent = static_cast<float>(corners[is_vertical ? 3 : 2]) * scale - offset - start;
    size = (is_centred ? extent : std::max(extent, 1.0F)) /
           static_cast<float>(int_of(node, is_vertical ? "output_height" : "output_width"));
    const int64_t ratio = int_of(node, "sampling_ratio");
    decline_if(!std::isfinite(size) || size < 0 || size > INT16_MAX || ratio < 0);
    samples = ratio > 0 ? ratio : static_cast<int64_t>(std::ceil(size));
  }

  // Of the average over one bin.
  Shares shares(int64_t bin, int64_t length) const {
    Shares all;
    for (int64_t index = 0; index < samples; ++index) {
      const float at = start + static_cast<float>(bin) * size +
                       (static_cast<float>(index) + 0.5F) * size / static_cast<float>(samples);
      if (at < -1 || at > static_cast<float>(length)) continue;
      for (const Share& share : clamped(linear_shares(at), length)) {
        all.push_back({share.index, share.weight / static_cast<double>(samples)});
      }
    }
    return all;
  }

  float start;
  float size;
  int64_t samples;
};

// The elements [first, end) along one axis of a bin of MaxRoiPool.
std::pair<int64_t, int64_t> pooled_range(const Node& node, double low, double high, int64_t bin, int64_t bins,
                                         int64_t length) {
  const auto scale = static_cast<float>(float_of(node, "spatial_scale"));
  const float start = std::round(static_cast<float>(low) * scale);
  const float size =
      std::max(std::round(static_cast<float>(high) * scale) - start + 1, 1.0F) / static_cast<float>(bins);
  decline_if(!std::isfinite(start + size));
  const auto inside = [&](float at) {
    return static_cast<int64_t>(std::clamp(start + at, 0.0F, static_cast<float>(length)));
  };
  return {inside(std::floor(static_cast<float>(bin) * size)), inside(std::ceil(static_cast<float>(bin + 1) * size))};
}

int64_t image_number(double index, const Array& images) {
  decline_if(index < 0 || index >= static_cast<double>(images.dims()[0]));
  return static_cast<int64_t>(index);
}

}  // namespace

Arrays grid_sample(const NodeFacts& node) {
  const Ints& dims = float_input(node, 0).dims();
  const Ints& grid_dims = float_input(node, 1).dims();
  const int64_t rank = std::ssize(dims) - 2;
  decline_if((rank != 2 && rank != 3) || grid_dims.size() != dims.size());
  decline_if(grid_dims.front() != dims.front() || grid_dims.back() != rank);
  const Numbers values = finite_numbers(input(node, 0));
  const Numbers grid = input(node, 1).numbers();
  const Lines from(dims, 1);
  const Lines to(output_dims(node), 1);
  Numbers results(to.count() * to.length);
  for (int64_t place = 0; place < to.count(); ++place) {
    Shares shares = {{0, 1}};
    for (int64_t axis = 0; axis < rank; ++axis) {
      const auto normalised = static_cast<float>(grid[(place + 1) * rank - 1 - axis]);  // x comes first
      shares = crossed(shares, grid_shares(node.node(), normalised, dims[2 + axis]), dims[2 + axis]);
    }
    for (int64_t channel = 0; channel < to.length; ++channel) {
      const double* const plane = &values[(place / to.inner * from.length + channel) * from.inner];
      results[to.start(place) + channel * to.inner] = sample(plane, shares);
    }
  }
  return {output(node, results)};
}

double grid_sample_steps(const NodeFacts& node) {
  const double reach = text_of(node.node(), "mode") == "bicubic" ? 4 : 2;
  const double shares = std::pow(reach, static_cast<double>(node.shape(In(0)).rank() - 2));
  return kStepsPerCoordinate * element_count(node, In(1)) + shares * element_count(node, Out());
}

Arrays roi_align(const NodeFacts& node) {
  decline_if(text_of(node.node(), "mode") != "avg");  // runtimes take the largest of different things
  const Array& images = float_input(node, 0);
  const Numbers values = finite_numbers(images);
  const Numbers corners = finite_numbers(input(node, 1));
  const int64_t height = images.dims()[2];
  const int64_t width = images.dims()[3];
  const Ints dims = output_dims(node);
  const Lines to(dims, 1);
  Numbers results(count_of(dims));
  for (int64_t region = 0; region < dims[0]; ++region) {
    const int64_t image = image_number(input(node, 2).number(region), images);
    const Bins rows(node.node(), &corners[4 * region], true);
    const Bins columns(node.node(), &corners[4 * region], false);
    for (int64_t bin = 0; bin < to.inner; ++bin) {
      const Shares shares = crossed(rows.shares(bin / dims[3], height), columns.shares(bin % dims[3], width), width);
      for (int64_t channel = 0; channel < to.length; ++channel) {
        const double* const plane = &values[(image * to.length + channel) * height * width];
        results[(region * to.length + channel) * to.inner + bin] = sample(plane, shares);
      }
    }
  }
  return {output(node, results)};
}

double roi_align_steps(const NodeFacts& node) {
  const Numbers corners = input(node, 1).numbers();
  const Lines to(output_dims(node), 1);
  double steps_per_bin = 0;
  for (size_t first = 0; first < corners.size(); first += 4) {
    const auto rows = static_cast<double>(Bins(node.node(), &corners[first], true).samples);
    const auto columns = static_cast<double>(Bins(node.node(), &corners[first], false).samples);
    const double shares = 4 * rows * columns;
    steps_per_bin +=
        kStepsPerCoordinate * (1 + rows + columns) + shares * (kStepsPerElement + static_cast<double>(to.length));
  }
  return steps_per_bin * static_cast<double>(to.inner);
}

Arrays roi_pool(const NodeFacts& node) {
  const Array& images = float_input(node, 0);
  const Numbers values = finite_numbers(images);
  const Numbers regions = finite_numbers(input(node, 1));
  const int64_t height = images.dims()[2];
  const int64_t width = images.dims()[3];
  const Ints dims = output_dims(node);
  decline_if(dims.size() != 4);
  const Lines to(dims, 1);
  Numbers results(count_of(dims));
  for (int64_t place = 0; place < to.count(); ++place) {
    const double* const region = &regions[place / to.inner * 5];
    const int64_t image = image_number(region[0], images);
    const auto [top, bottom] =
        pooled_range(node.node(), region[2], region[4], place % to.inner / dims[3], dims[2], height);
    const auto [left, right] = pooled_range(node.node(), region[1], region[3], place % dims[3], dims[3], width);
    if (top >= bottom || left >= right) continue;
    for (int64_t channel = 0; channel < to.length; ++channel) {
      double largest = -HUGE_VAL;
      for (int64_t row = top; row < bottom; ++row) {
        const int64_t start = ((image * to.length + channel) * height + row) * width;
        largest = std::max(largest, std::ranges::max(std::span(values).subspan(start + left, right - left)));
      }
      results[to.start(place) + channel * to.inner] = largest;
    }
  }
  return {output(node, results)};
}

// A region may be the whole image, and its bins overlap by an element on each side.
double roi_pool_steps(const NodeFacts& node) {
  const Shape images = node.shape(In(0));
  const Shape pooled = node.shape(Out());
  const Dim read = pooled[0] * pooled[1] * (images[2] + pooled[2] * 2) * (images[3] + pooled[3] * 2);
  return 2 * static_cast<double>(read.number());
}

Arrays deformable_convolution(const NodeFacts& node) {
  const Ints& dims = float_input(node, 0).dims();
  const Array& weights = float_input(node, 1);
  const std::vector<WindowAxis> axes = window_axes(node);
  const int64_t offset_groups = int_of(node.node(), "offset_group");
  decline_if(axes.size() != 2 || offset_groups < 1 || dims[1] % offset_groups != 0);
  const int64_t volume = axes[0].kernel * axes[1].kernel;
  const int64_t taps = offset_groups * volume;
  decline_if(node.shape(In(2)) != node.shape(Out()).with(1, 2 * taps));
  const Lines from(dims, 1);
  const Lines to(output_dims(node), 1);
  const Numbers values = finite_numbers(input(node, 0));
  const Numbers offsets = input(node, 2).numbers();
  const Numbers masks = listed_input(node, 4, to.count() * taps, 1);
  const Numbers biases = listed_input(node, 3, to.length, 0);
  const int64_t groups = int_of(node.node(), "group");
  const int64_t filters = to.length / groups;
  const int64_t inner = weights.dims()[1] * volume;
  const int64_t channels_per_offset = dims[1] / offset_groups;

  Numbers results(to.count() * to.length);
  Numbers patch(dims[1] * volume);
  for (int64_t place = 0; place < to.count(); ++place) {
    const int64_t image = place / to.inner;
    const int64_t position = place % to.inner;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const auto along = [&](int64_t axis, int64_t window, int64_t nth) {
        const double offset = offsets[((image * taps + tap) * 2 + axis) * to.inner + position];
        return without_outside(linear_shares(static_cast<double>(axes[axis].element(window, nth)) + offset),
                               axes[axis].length);
      };
      const Shares shares = crossed(along(0, position / axes[1].positions, tap % volume / axes[1].kernel),
                                    along(1, position % axes[1].positions, tap % axes[1].kernel), axes[1].length);
      const double mask = masks[(image * taps + tap) * to.inner + position];
      const int64_t first = tap / volume * channels_per_offset;
      for (int64_t channel = first; channel < first + channels_per_offset; ++channel) {
        patch[channel * volume + tap % volume] =
            mask * sample(&values[(image * dims[1] + channel) * from.inner], shares);
      }
    }
    Numbers sums = biases;
    for (int64_t group = 0; group < groups; ++group) {
      add_product(std::span(patch).subspan(group * inner, inner),
                  {weights, group * filters * inner, inner, filters, true},
                  std::span(sums).subspan(group * filters, filters));
    }
    for (int64_t filter = 0; filter < to.length; ++filter) results[to.start(place) + filter * to.inner] = sums[filter];
  }
  return {output(node, results)};
}

// Each position samples anew, and reads the weights anew.
double deformable_steps(const NodeFacts& node) {
  const auto positions = static_cast<double>(node.shape(Out()).without(1).elements().number());
  return kStepsPerCoordinate * element_count(node, In(2)) + 4 * window_steps(node) +
         positions * element_count(node, In(1));
}

}  // namespace mxviz::onnx_ops::kernels
