#include "analysis/diff/form/range.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

namespace mxviz::diff {
namespace {

constexpr Range kUnbounded = {};
constexpr Range kNotNegative = {0, kInfinity};

Range hull(const Range& a, const Range& b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

// Of an operator whose range does not depend on its input.
std::optional<Range> fixed_range(std::string_view op) {
  static const std::map<std::string_view, Range> kRanges = {
      {"Sigmoid", {0, 1}},        {"Softmax", {0, 1}},
      {"Tanh", {-1, 1}},          {"Erf", {-1, 1}},
      {"Softsign", {-1, 1}},      {"Exp", kNotNegative},
      {"Abs", kNotNegative},      {"Sqrt", kNotNegative},
      {"Softplus", kNotNegative}, {"LogSoftmax", {-kInfinity, 0}},
  };
  const auto found = kRanges.find(op);
  if (found == kRanges.end()) return std::nullopt;
  return found->second;
}

Range mapped_range(const Range& x, const Affine& map) {
  if (!map.is_uniform() || map.scale[0] == 0) return kUnbounded;

  const double from_low = x.low * map.scale[0] + map.shift[0];
  const double from_high = x.high * map.scale[0] + map.shift[0];
  return {std::min(from_low, from_high), std::max(from_low, from_high)};
}

Range clipped_range(const Range& x, const Term& clip) {
  const double low = clip.attribute<double>("min");
  const double high = clip.attribute<double>("max");
  return {std::clamp(x.low, low, high), std::clamp(x.high, low, high)};
}

// The shapes must agree too: x as a column times x as a row is no square.
bool is_square(const Term& term) {
  return term.op == "Mul" && term.operands[0].same_tensor_and_shape(term.operands[1]);
}

// With a negative bias or alpha, an LRN can change signs.
bool divides_by_positive(const Term& term) {
  const auto is_negative = [](const Attribute& attribute) {
    const auto* number = std::get_if<double>(&attribute.value);
    return number && *number < 0;
  };
  return term.op == "LRN" && std::ranges::none_of(term.attributes, is_negative);
}

// The largest of no elements is -inf, and their mean is 0. The window of a dilated pool can hold only padding.
bool may_combine_nothing(const Term& term) {
  if (term.op == "MaxPool") {
    const auto is_dilated = [](int64_t dilation) { return dilation > 1; };
    return std::ranges::any_of(term.attribute<Ints>("dilations"), is_dilated);
  }
  return term.op.starts_with("Reduce") && !surely_less(0, term.operands[0].shape.elements());
}

// `first` is the range of the first operand, and `all` covers every operand.
Range range_from_operands(const Term& term, const Range& first, const Range& all) {
  static const std::set<std::string_view> kStayWithinOperands = {
      "Transpose", "Slice", "Concat", "Expand", "MaxPool", "ReduceMax", "ReduceMin", "ReduceMean", "Max", "Min"};
  if (kStayWithinOperands.contains(term.op)) return may_combine_nothing(term) ? kUnbounded : all;
  if (term.op == "AveragePool") return hull(first, {0, 0});  // its padding may count
  if (term.op == kAffine) return mapped_range(first, term.affine);
  if (term.op == "Clip") return clipped_range(first, term);
  if (is_square(term)) return kNotNegative;

  const bool keeps_sign = term.op == "Add" || term.op == "Mul" || term.op == "ReduceSum" || divides_by_positive(term);
  return keeps_sign && all.low >= 0 ? kNotNegative : kUnbounded;
}

}  // namespace

Range range_of(const Term& term, const std::deque<Term>& earlier_terms) {
  if (term.value && term.value->size() == 1) {
    const double number = term.value->number(0);
    if (std::isfinite(number)) return {number, number};
  }
  if (!term.understood || term.operands.empty()) return kUnbounded;
  if (term.op == "Cast" && term.operands[0].dtype == DType::boolean) return {0, 1};

  // Integers wrap round: in int8, 100 + 100 is negative.
  const bool is_real = term.dtype && is_float(*term.dtype);
  if (!is_real && term.op != "Clip") return kUnbounded;
  if (const std::optional<Range> fixed = fixed_range(term.op)) return *fixed;

  const auto range_at = [&](const Operand& x) { return x.present() ? earlier_terms[x.term].range : kUnbounded; };
  const Range first = range_at(term.operands[0]);
  Range all = first;
  for (const Operand& operand : term.operands) all = hull(all, range_at(operand));
  return range_from_operands(term, first, all);
}

}  // namespace mxviz::diff
