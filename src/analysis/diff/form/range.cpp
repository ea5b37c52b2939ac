// Bounds on a term's elements. They show that a Relu does nothing, and keep trial inputs to what can really occur.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/diff/form/builder.h"

namespace mxviz::diff {
namespace {

Range hull(const Range& a, const Range& b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Range mapped_range(const Range& x, const Affine& map) {
  if (!map.is_uniform() || map.scale[0] == 0) return {};
  const double first = x.low * map.scale[0] + map.shift[0], second = x.high * map.scale[0] + map.shift[0];
  return {std::min(first, second), std::max(first, second)};
}

// A column times the same numbers as a row is none.
bool is_square(const Term& term) {
  return term.op == "Mul" && term.operands[0].same_tensor(term.operands[1]) &&
         term.operands[0].shape == term.operands[1].shape;
}

}  // namespace

Range range_of(const Term& term, const Builder& builder) {
  static const std::map<std::string_view, Range> kFixed = {{"Sigmoid", {0, 1}},
                                                           {"Softmax", {0, 1}},
                                                           {"Tanh", {-1, 1}},
                                                           {"Erf", {-1, 1}},
                                                           {"Softsign", {-1, 1}},
                                                           {"Exp", {0, kInfinity}},
                                                           {"Abs", {0, kInfinity}},
                                                           {"Sqrt", {0, kInfinity}},
                                                           {"Softplus", {0, kInfinity}},
                                                           {"LogSoftmax", {-kInfinity, 0}}};
  static const std::set<std::string_view> kWithinInputs = {"Transpose", "Slice",     "Concat",     "Expand", "MaxPool",
                                                           "ReduceMax", "ReduceMin", "ReduceMean", "Max",    "Min"};
  if (term.value && term.value->size() == 1 && std::isfinite(term.value->number(0))) {
    return {term.value->number(0), term.value->number(0)};
  }
  if (!term.understood || term.operands.empty()) return {};
  if (term.op == "Cast" && term.operands[0].dtype == DType::boolean) return {0, 1};
  if (term.op != "Clip" && !(term.dtype && is_float(*term.dtype))) return {};  // integers wrap round
  if (const auto fixed = kFixed.find(term.op); fixed != kFixed.end()) return fixed->second;

  const auto of = [&](const Operand& x) { return x.present() ? builder[x].range : Range{}; };
  const Range first = of(term.operands[0]);
  Range all = first;
  for (const Operand& operand : term.operands) all = hull(all, of(operand));
  if (kWithinInputs.contains(term.op)) return all;
  if (term.op == "AveragePool") return hull(first, {0, 0});
  if (term.op == kAffine) return mapped_range(first, term.affine);
  if (term.op == "Clip") {
    const double low = *find_value<double>(term.attributes, "min"), high = *find_value<double>(term.attributes, "max");
    return {std::clamp(first.low, low, high), std::clamp(first.high, low, high)};
  }
  if (is_square(term)) return {0, kInfinity};
  const bool keeps_sign = term.op == "Add" || term.op == "Mul" || term.op == "ReduceSum" || term.op == "LRN";
  return keeps_sign && all.low >= 0 ? Range{0, kInfinity} : Range{};
}

}  // namespace mxviz::diff
