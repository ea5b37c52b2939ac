#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/form/recipe.h"
#include "base/graph/array.h"

namespace mxviz::diff {

// How far apart two numbers of this type may be, relative to their size, and count as one number. It is a few units of
// the last place: what folding a constant can cost, and about what a runtime's own rounding does to the result.
double tolerance_of(DType dtype);
// `bulk` is the size of the summands, where a number is a sum that may have cancelled. NaN is close to NaN.
bool close(double a, double b, double tolerance, double bulk = 0);

// Numbers by channel: one for each, one for all, or none when they come from weights that are absent.
using PerChannel = std::vector<double>;
inline double at(const PerChannel& values, size_t channel) { return values[values.size() == 1 ? 0 : channel]; }

// x * scale + shift. The element at row-major position i is in channel (i / inner) % channels.
struct Affine {
  Dim inner = 1;
  size_t channels = 1;
  PerChannel scale = {1}, shift = {0};
  PerChannel bulk = {0};      // of `shift`
  double tolerance = 0;       // 0: the map equals only its exact copy
  Recipe recipe = kNoRecipe;  // of a single step whose numbers are absent

  static Affine uniform(double scale, double shift, DType dtype);
  // A map that does nothing yet, with the channels along which a constant of shape `constant` is broadcast to `whole`.
  // None if there would be too many.
  static std::optional<Affine> along(const Shape& constant, const Shape& whole, DType dtype);

  bool is_known() const { return !scale.empty() && !shift.empty(); }
  bool is_uniform() const { return channels == 1 && is_known(); }
  bool scales() const;
  bool shifts() const;
  bool is_identity() const { return !scales() && !shifts(); }
  bool cancels() const;  // its steps undo each other up to rounding, as x * 3 * (1 / 3) does
  // It adds numbers so large that rounding them shows in ordinary results: (x + 1e7) - 1e7 is x rounded to a whole.
  bool loses_digits() const;
  bool is_factor() const { return is_uniform() && !shifts(); }  // one for all elements
  bool same_channels(const Affine& other) const { return channels == other.channels && inner == other.inner; }

  // Keeps one number where all are the same, and sets `bulk` for a shift that is no sum.
  Affine tidied() &&;
  // This map, then `next`. One of them has a single channel, or they have the same.
  Affine then(const Affine& next) const;

  bool operator==(const Affine& other) const = default;
};

// `constant`, seen as `shape`, by the channels of Affine::along(shape, whole).
PerChannel spread(const Array& constant, const Shape& shape, const Shape& whole);

// Numbers that are unknown count as the same.
bool same_scale(const Affine& a, const Affine& b);
bool same_shift(const Affine& a, const Affine& b);
inline bool same_affine(const Affine& a, const Affine& b) { return same_scale(a, b) && same_shift(a, b); }
// The shifts are further apart than the rounding of ordinary numbers explains, though that of their own large
// summands may: 0.5 - 1e6 and 0 - 1e6.
bool shifts_lie_apart(const Affine& a, const Affine& b);

}  // namespace mxviz::diff
