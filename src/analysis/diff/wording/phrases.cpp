#include "analysis/diff/wording/phrases.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using Words = std::vector<std::string>;

// "a, b and c"
std::string joined(Words words) {
  if (words.empty()) return "";
  std::string last = std::move(words.back());
  words.pop_back();
  if (words.empty()) return last;
  return fmt::format("{} and {}", fmt::join(words, ", "), last);
}

// The text of each of the first few items, and then "7 more".
template <typename Items, typename TextOf>
Words first_few(const Side& side, const Items& items, TextOf text_of_item) {
  constexpr size_t kMostShown = 6;
  Words words;
  for (size_t i = 0; i < std::min(items.size(), kMostShown); ++i) words.push_back(text_of_item(side, items[i]));
  if (items.size() > kMostShown) words.push_back(fmt::format("{} more", items.size() - kMostShown));
  return words;
}

// "x * 0.5" or "1 - x". None unless the step is arithmetic with a single number.
std::optional<std::string> arithmetic_formula(const Side& side, const Node& step) {
  static const std::map<std::string_view, char> kSigns = {{"Add", '+'}, {"Sub", '-'}, {"Mul", '*'}, {"Div", '/'}};
  if (!kSigns.contains(step.op) || step.inputs.size() != 2) return std::nullopt;

  const char sign = kSigns.at(step.op);
  const std::optional<Array>& left = side.facts()[step.inputs[0]].value;
  const std::optional<Array>& right = side.facts()[step.inputs[1]].value;
  if (left && left->size() == 1) return fmt::format("{} {} x", shortest_text(left->number(0)), sign);
  if (right && right->size() == 1) return fmt::format("x {} {}", sign, shortest_text(right->number(0)));
  return std::nullopt;
}

std::string formula_of(const Side& side, NodeId id) {
  const Node& step = side.graph()[id];
  if (step.is_variable()) return "the input";

  const auto* blocked_op = find_value<std::string>(step.attributes, "op");
  if (blocked_op && side.is_mxnet() && !step.rule) return *blocked_op;

  if (const auto* code = find_value<int64_t>(step.attributes, "to")) {
    if (const MaybeDType dtype = onnx_ops::dtype_of_onnx_code(*code)) return "Cast to " + dtype_text(dtype);
  }

  const auto* slope = find_value<double>(step.attributes, "alpha");
  if (slope && step.op == "LeakyRelu") return "LeakyRelu with alpha " + shortest_text(*slope);

  return arithmetic_formula(side, step).value_or(step.op);
}

std::string tensor_text(const Side& side, const Operand& operand) {
  if (!operand.present()) return "nothing";
  if (operand.graph_tensor.present()) return fmt::format("'{}'", side.graph().name_of(operand.graph_tensor));
  const Term& term = side.form()[operand];
  return term.is_leaf() ? "a constant" : "the result of " + label_of_step(side, term.steps.front());
}

std::string factors_text(const Diagnosis& diagnosis) {
  std::vector<double> factors = diagnosis.factors;
  if (factors.size() == 1) return fmt::format("scaled by {:.6g}", factors.front());

  std::erase_if(factors, [](double factor) { return std::isnan(factor); });
  const auto [least, most] = std::ranges::minmax(factors);
  return fmt::format("scaled along axis {} by factors from {:.4g} to {:.4g}", diagnosis.axis, least, most);
}

std::string value_text(const std::optional<Attribute>& attribute) {
  if (!attribute) return "unset";
  return to_text(attribute->value) + (attribute->is_default ? " (by default)" : "");
}

}  // namespace

std::string label_of_node(const Side& side, NodeId node) {
  if (node == kNoNode) return "result";
  const Node& own = side.given().graph[node];
  return own.is_variable() ? fmt::format("'{}'", own.name) : fmt::format("'{}' ({})", own.name, own.op);
}

std::string label_of_step(const Side& side, NodeId step) { return label_of_node(side, side.origin(step)); }

std::string formulas_of(const Side& side, Steps steps) {
  if (steps.empty()) return "none";
  return fmt::to_string(fmt::join(first_few(side, steps, formula_of), ", "));
}

std::string tensors_text(const Side& side, const Operands& operands) {
  return joined(first_few(side, operands, tensor_text));
}

std::string constant_name(const Side& side, TensorRef constant) {
  if (!constant.present()) return {};
  const Output& output = side.graph()[constant.node].outputs[constant.index];
  const bool is_made_by_lowering = output.hidden && side.is_mxnet();
  return is_made_by_lowering ? "" : fmt::format("'{}'", output.name);
}

std::string weights_text(const Side& side, TensorRef constant) {
  const std::string name = constant_name(side, constant);
  return name.empty() ? "those of " + label_of_step(side, constant.node) : name;
}

std::string constant_text(const std::optional<Shape>& shape, bool are_sizes) {
  if (!shape) return "none";
  if (!are_sizes) return "a constant of the shape " + shape->str();
  Words sizes;
  for (const Dim& size : *shape) sizes.push_back(size.str());
  return fmt::format("[{}]", fmt::join(sizes, ", "));
}

std::string dtype_text(MaybeDType dtype) { return std::string(name_of(dtype.value())); }

std::string axes_text(const Ints& axes) {
  if (axes.empty()) return "other axes";
  if (axes.size() == 1) return fmt::format("axis {}", axes.front());
  Words words;
  for (const int64_t axis : axes) words.push_back(std::to_string(axis));
  return fmt::format("axes {} together", joined(std::move(words)));
}

std::string view_text(const Shape& shape, const Ints& order) {
  return order.empty() ? shape.str() : fmt::format("{} with its axes in the order {}", shape.str(), to_text(order));
}

std::string cut_text(const OtherSlice::Cut& cut) {
  const std::string steps = cut.step == 1 ? "" : fmt::format(", in steps of {}", cut.step);
  return fmt::format("{} of every {} elements, from number {} on{}", cut.count.str(), cut.of.str(), cut.start.str(),
                     steps);
}

std::string sizes_text(const Sizes& sizes) {
  Words words;
  for (const auto& [name, size] : sizes) words.push_back(fmt::format("{} is {}", name, size));
  return joined(std::move(words));
}

std::string requirement_text(const Requirement& requirement) {
  // The name comes first: "N is at most 8" for "8 is at least N".
  const bool is_turned = requirement.left.is_number();
  const Dim& size = is_turned ? requirement.right : requirement.left;
  const Dim& value = is_turned ? requirement.left : requirement.right;

  if (requirement.kind == Requirement::Kind::equal) return fmt::format("{} is {}", size.str(), value.str());
  if (requirement.is_bound())
    return fmt::format("{} is at {} {}", size.str(), is_turned ? "most" : "least", value.str());
  return fmt::format("{} is {}{}", size.str(), value.str(), value.is_number() ? " or 1" : ", or one of the two is 1");
}

std::string pattern_text(const Diagnosis& diagnosis) {
  using enum Diagnosis::Pattern;
  switch (diagnosis.pattern) {
    case gate_order:
      return fmt::format("in the gate order {} instead of ONNX's {}", diagnosis.gates.theirs, diagnosis.gates.ours);
    case transposed:
      if (diagnosis.dims.ours.size() == 2) return "transposed";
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
  const std::string total = Shape(diagnosis.dims.ours).elements().str();
  if (diagnosis.count == 0) return "the values are off in their last digits";
  if (diagnosis.count == 1) return fmt::format("1 of {} values is off by {:.3g}", total, diagnosis.largest_error);
  return fmt::format("{} of {} values are off by up to {:.3g}", diagnosis.count, total, diagnosis.largest_error);
}

std::vector<Contrast> contrasts_of(const Settings& settings) {
  std::vector<Contrast> contrasts;
  for (const Setting& setting : settings) {
    const bool is_unread = setting.name == onnx_ops::kRecordAttribute;
    const std::string subject = is_unread ? "a version or parts that mxviz cannot read:" : setting.name;
    contrasts.push_back({subject, value_text(setting.values.ours), value_text(setting.values.theirs)});
  }
  return contrasts;
}

}  // namespace mxviz::diff
