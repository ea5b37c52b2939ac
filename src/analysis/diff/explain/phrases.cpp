#include "analysis/diff/explain/phrases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

std::string joined(std::vector<std::string> words) {
  if (words.size() < 2) return words.empty() ? "" : words[0];
  const std::string last = words.back();
  words.pop_back();
  return fmt::format("{} and {}", fmt::join(words, ", "), last);
}

std::string formula_of(const Side& side, NodeId step) {
  static const std::map<std::string_view, char> kSigns = {{"Add", '+'}, {"Sub", '-'}, {"Mul", '*'}, {"Div", '/'}};
  const Node& node = side.graph()[step];
  if (node.is_variable()) return "the input";
  const bool was_blocked = side.is_mxnet() && !node.rule;
  if (const auto* op = find_value<std::string>(node.attributes, "op"); op && was_blocked) return *op;
  if (const auto* code = find_value<int64_t>(node.attributes, "to"); code && onnx_ops::dtype_of_onnx_code(*code)) {
    return fmt::format("Cast to {}", name_of(onnx_ops::dtype_of_onnx_code(*code).value()));
  }
  if (const auto* slope = find_value<double>(node.attributes, "alpha"); slope && node.op == "LeakyRelu") {
    return fmt::format("LeakyRelu with alpha {}", shortest_text(*slope));
  }
  const auto sign = kSigns.find(node.op);
  for (size_t place = 0; sign != kSigns.end() && node.inputs.size() == 2 && place < 2; ++place) {
    const std::optional<Array>& value = side.facts()[node.inputs[place]].value;
    if (!value || value->size() != 1) continue;
    const std::string number = shortest_text(value->number(0));
    return place == 0 ? fmt::format("{} {} x", number, sign->second) : fmt::format("x {} {}", sign->second, number);
  }
  return node.op;
}

std::string tensor_text(const Side& side, const Operand& operand) {
  if (!operand.present()) return "nothing";
  if (operand.graph_tensor.present()) return fmt::format("'{}'", side.graph().name_of(operand.graph_tensor));
  const Term& term = side.form()[operand];
  return term.is_leaf() ? "a constant" : "the result of " + label_of(side, side.origin(term.steps[0]));
}

std::string factors_text(const Diagnosis& diagnosis) {
  std::vector<double> factors = diagnosis.factors;
  if (factors.size() == 1) return fmt::format("scaled by {:.6g}", factors[0]);
  std::erase_if(factors, [](double factor) { return std::isnan(factor); });
  const auto [least, most] = std::ranges::minmax(factors);
  return fmt::format("scaled along axis {} by factors from {:.4g} to {:.4g}", diagnosis.axis, least, most);
}

std::string value_text(const std::optional<Attribute>& attribute) {
  if (!attribute) return "unset";
  return to_text(attribute->value) + (attribute->is_default ? " (by default)" : "");
}

}  // namespace

std::string label_of(const Side& side, NodeId node) {
  if (node == kNoNode) return "result";
  const Node& own = side.given().graph[node];
  return own.is_variable() ? fmt::format("'{}'", own.name) : fmt::format("'{}' ({})", own.name, own.op);
}

std::string formulas_of(const Side& side, std::span<const NodeId> steps) {
  constexpr size_t kMostShown = 6;
  std::vector<std::string> words;
  for (const NodeId step : steps.first(std::min(steps.size(), kMostShown))) words.push_back(formula_of(side, step));
  if (steps.size() > kMostShown) words.push_back(fmt::format("{} more", steps.size() - kMostShown));
  return steps.empty() ? "none" : fmt::to_string(fmt::join(words, ", "));
}

std::string tensors_text(const Side& side, const Operands& operands) {
  constexpr size_t kMostShown = 6;
  std::vector<std::string> words;
  for (const Operand& operand : std::span(operands).first(std::min(operands.size(), kMostShown))) {
    words.push_back(tensor_text(side, operand));
  }
  if (operands.size() > kMostShown) words.push_back(fmt::format("{} more", operands.size() - kMostShown));
  return joined(std::move(words));
}

std::string constant_name(const Side& side, TensorRef constant) {
  if (!constant.present()) return {};
  const Output& output = side.graph()[constant.node].outputs[constant.index];
  return output.hidden && side.is_mxnet() ? "" : fmt::format("'{}'", output.name);
}

std::string axes_text(const Ints& axes) {
  if (axes.size() < 2) return axes.empty() ? "other axes" : fmt::format("axis {}", axes[0]);
  std::vector<std::string> words(axes.size());
  std::ranges::transform(axes, words.begin(), [](int64_t axis) { return std::to_string(axis); });
  return fmt::format("axes {} together", joined(std::move(words)));
}

std::string sizes_text(const Sizes& sizes) {
  std::vector<std::string> words;
  for (const auto& [name, size] : sizes) words.push_back(fmt::format("{} is {}", name, size));
  return joined(std::move(words));
}

std::string requirement_text(const Requirement& requirement) {
  const bool swaps = requirement.left.is_number();
  const std::string size = (swaps ? requirement.right : requirement.left).str();
  const std::string bound = (swaps ? requirement.left : requirement.right).str();
  if (requirement.kind == Requirement::Kind::equal) return fmt::format("{} is {}", size, bound);
  if (requirement.kind == Requirement::Kind::at_least) {
    return fmt::format("{} is at {} {}", size, swaps ? "most" : "least", bound);
  }
  const bool has_number = swaps || requirement.right.is_number();
  return fmt::format("{} is {}{}", size, bound, has_number ? " or 1" : ", or one of the two is 1");
}

std::string pattern_text(const Diagnosis& diagnosis) {
  using enum Diagnosis::Pattern;
  switch (diagnosis.pattern) {
    case gate_order:
      return fmt::format("in the gate order {} instead of ONNX's {}", diagnosis.other_gates, diagnosis.gates);
    case transposed:
      if (diagnosis.dims.size() == 2) return "transposed";
      return fmt::format("transposed on axes {} and {}", diagnosis.axis, diagnosis.axis + 1);
    case flipped:
      return "flipped in space";
    case reversed:
      return "reversed on axis 1 (as from RGB to BGR)";
    case rounded_to_half:
      return "rounded to float16";
    case scaled:
      return factors_text(diagnosis);
    case reordered:
      return "in another order";
    default:
      return {};
  }
}

std::string extent_text(const Diagnosis& diagnosis) {
  const std::string total = Shape(diagnosis.dims).elements().str();
  if (diagnosis.count == 0) return "the values are off in their last digits";
  if (diagnosis.count == 1) return fmt::format("1 of {} values is off by {:.3g}", total, diagnosis.largest);
  return fmt::format("{} of {} values are off by up to {:.3g}", diagnosis.count, total, diagnosis.largest);
}

std::vector<Contrast> contrasts_of(const Settings& settings) {
  std::vector<Contrast> contrasts;
  for (const Setting& setting : settings) {
    const bool is_record = setting.name == onnx_ops::kRecordAttribute;
    contrasts.push_back({is_record ? "a version or parts that mxviz cannot read:" : setting.name,
                         value_text(setting.values.ours), value_text(setting.values.theirs)});
  }
  return contrasts;
}

}  // namespace mxviz::diff
