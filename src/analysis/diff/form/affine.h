// Arithmetic with constants, as one map x * scale + shift.
//
// (x - 1) / 2, x * 0.5 - 0.5 and a BatchNorm with mean 1 and variance 4 are all the map with scale 0.5 and shift -0.5.
#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/form/recipe.h"
#include "analysis/diff/form/tolerance.h"
#include "base/graph/array.h"

namespace mxviz::diff {

// One number for each channel, or one for all. Empty when the numbers come from weights that are absent.
using PerChannel = std::vector<double>;
inline double at(const PerChannel& values, size_t channel) { return values[values.size() == 1 ? 0 : channel]; }

struct Affine {
  // The element at row-major position i is in channel (i / inner) % channels.
  // For a bias on axis 1 of 2×3×4×5, `channels` is 3 and `inner` is 20.
  Dim inner = 1;
  size_t channels = 1;

  PerChannel scale = {1};
  PerChannel shift = {0};
  // The size of what was added up to give `shift`. For x + 1000 - 999, the shift is 1 and this is 1999.
  PerChannel summand_size = {0};
  double tolerance = 0;       // 0: the map equals only its exact copy
  Recipe recipe = kNoRecipe;  // of a single step whose numbers are absent

  static Affine uniform(double scale, double shift, DType dtype);
  // A map that does nothing yet, but has the channels along which `constant` varies when it is broadcast to `whole`.
  // For 3×1×1 and 2×3×4×5 that is 3 channels of 20 elements. None if there would be too many.
  static std::optional<Affine> along(const Shape& constant, const Shape& whole, DType dtype);

  bool is_known() const { return !scale.empty() && !shift.empty(); }
  bool is_uniform() const { return channels == 1 && is_known(); }
  bool scales() const;  // also if the scale is unknown
  bool shifts() const;  // also if the shift is unknown
  bool is_identity() const { return !scales() && !shifts(); }
  bool is_factor() const { return is_uniform() && !shifts(); }  // x * 3
  bool same_channels(const Affine& other) const { return channels == other.channels && inner == other.inner; }

  // Its steps undo each other up to rounding, as in x * 3 * (1 / 3).
  bool cancels() const;
  // It adds numbers so large that their rounding shows in ordinary results: (x + 1e7) - 1e7 rounds x to a whole number.
  bool loses_digits() const;

  // Keeps one number where all channels have the same: [2, 2, 2] becomes [2]. Sets `summand_size` if it is not set.
  Affine compacted() &&;
  // This map, then `next`. They have the same channels, or one of them has a single channel.
  Affine then(const Affine& next) const;

  bool operator==(const Affine& other) const = default;
};

// The numbers of `constant`, seen as `shape`, for each channel of Affine::along(shape, whole).
// [a, b] seen as 2×1×1 gives [a, b]. [a, b, c, d] seen as 2×1×2 in 2×2×2 gives [a, b, a, b, c, d, c, d].
PerChannel by_channel(const Array& constant, const Shape& shape, const Shape& whole);

// Numbers that are unknown count as the same as any.
bool same_scale(const Affine& a, const Affine& b);
bool same_shift(const Affine& a, const Affine& b);
inline bool same_affine(const Affine& a, const Affine& b) { return same_scale(a, b) && same_shift(a, b); }

// The shifts are further apart than the rounding of ordinary numbers explains. They may still pass `same_shift`, which
// allows for the rounding of large summands: -1e6 + 0.005 and -1e6 do both.
bool shifts_lie_apart(const Affine& a, const Affine& b);

}  // namespace mxviz::diff
