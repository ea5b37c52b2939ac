#include "analysis/diff/align/checksum.h"

#include <algorithm>
#include <cmath>

#include "analysis/diff/align/weights.h"

namespace mxviz::diff {
namespace {

// `least_size` is as for `close`.
void add_number(Checksum& checksum, double number, double tolerance, double least_size = 0) {
  if (!std::isfinite(number)) return;
  checksum.sum += number;
  checksum.margin += 2 * tolerance * std::max(std::abs(number), least_size);
}

void add_sample(Checksum& checksum, const Weights& weights, double tolerance) {
  constexpr size_t kSampleSize = 4;
  const size_t stride = weights.size() / kSampleSize;
  for (size_t i = 0; i < std::min(weights.size(), kSampleSize); ++i) {
    add_number(checksum, weights[i * stride], tolerance);
  }
}

Checksum checksum_of_numbers(const Form& form, const Term& term, double tolerance) {
  Checksum checksum;
  for (const Attribute& attribute : term.attributes) {
    if (const auto* number = std::get_if<double>(&attribute.value)) add_number(checksum, *number, tolerance);
  }

  // A layer's scale counts with its weights, below.
  if (!term.is_layer()) add_number(checksum, term.affine.scale.at(0), tolerance);
  add_number(checksum, term.affine.shift.at(0), tolerance, term.affine.summand_size.at(0));

  for (size_t place = 0; place < term.operands.size(); ++place) {
    const Operand& operand = term.operands[place];
    if (!operand.present() || !form[operand].value) continue;

    const bool are_layer_weights = term.is_layer() && place == 1;
    const Weights weights =
        are_layer_weights ? Weights::of_layer(form, term, /*scaled=*/true) : Weights::of_operand(form, term, operand);
    add_sample(checksum, weights, tolerance);
  }
  return checksum;
}

// Takes 30 bits of each recipe, so that the sum is exact.
Checksum checksum_of_recipes(const Form& form, const Term& term) {
  constexpr uint64_t kThirtyBits = (1U << 30) - 1;
  Checksum checksum;
  for (const Operand& operand : term.operands) {
    if (!operand.present()) continue;
    const Recipe recipe = recipe_as_read(form, term, operand);
    checksum.sum += static_cast<double>((static_cast<uint64_t>(recipe) >> 32) & kThirtyBits);
  }
  return checksum;
}

}  // namespace

Checksum checksum_of(const Comparer& comparer, const Form& form, const Term& term) {
  const bool first_lacks_weights = comparer.model.absent_weights > 0;
  const bool second_lacks_weights = comparer.other.absent_weights > 0;
  if (first_lacks_weights && second_lacks_weights) return checksum_of_recipes(form, term);
  if (first_lacks_weights || second_lacks_weights) return {};  // any numbers may equal absent ones

  // The tolerance of the coarsest type that either side may have.
  const double tolerance = tolerance_of(comparer.has_halves ? DType::bfloat16 : DType::float32);
  return checksum_of_numbers(form, term, tolerance);
}

}  // namespace mxviz::diff
