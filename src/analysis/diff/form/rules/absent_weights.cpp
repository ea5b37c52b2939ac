#include "analysis/diff/form/rules/absent_weights.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

std::string digest_of(const Array& array) {
  const std::span<const std::byte> bytes = array.bytes();
  return text_of(recipe_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

std::string describe_constant(const Builder& terms, const Operand& input) {
  if (!input.present()) return fmt::format("({} )", input.shape.str());

  const Term& constant = terms[input];
  const std::string numbers = constant.value ? digest_of(*constant.value) : "";
  return fmt::format("({} {}){}", input.shape.str(), text_of(constant.recipe), numbers);
}

std::string describe_attributes(const Node& node) {
  std::map<std::string_view, const AttributeValue*> by_name;
  for (const Attribute& attribute : node.attributes) by_name[attribute.name] = &attribute.value;
  by_name.erase("momentum");  // it only matters in training

  std::string description;
  for (const auto& [name, value] : by_name) {
    const auto* array = std::get_if<Array>(value);
    description += fmt::format(" {}={}", name, array ? digest_of(*array) : to_text(*value));
  }
  return description;
}

bool keeps_order_of_elements(const Node& node) {
  static const std::set<std::string_view> kOps = {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"};
  return kOps.contains(node.op);
}

bool transposes_matrix(const RuleContext& context) {
  if (context.node.op != "Transpose" || !is_printable(context.result) || context.result.rank() != 2) return false;
  return onnx_ops::ints_of(context.node, "perm", {1, 0}) == Ints{1, 0};
}

}  // namespace

bool is_made_of_absent_weights(const RuleContext& context) {
  const Builder& terms = context.terms;
  const auto is_absent = [&](const Operand& x) { return terms.is_absent(x); };
  const auto is_constant = [&](const Operand& x) { return !x.present() || terms.is(x, kConstant); };
  if (!std::ranges::any_of(context.inputs, is_absent)) return false;
  if (!std::ranges::all_of(context.inputs, is_constant)) return false;

  // The result must depend on nothing else.
  const Node& node = context.node;
  return node.rule && node.subgraphs.empty() && !Term{.op = node.op}.is_random();
}

std::vector<Recipe> recipes_of_outputs(const RuleContext& context) {
  const Recipe input = context.has(0) ? context.terms[context.input(0)].recipe : kNoRecipe;
  if (input != kNoRecipe && keeps_order_of_elements(context.node)) return {input};
  if (transposes_matrix(context)) return {transposed(input, context.result[1], context.result[0])};

  const std::string whole = text_of(recipe_of_node(context));
  std::vector<Recipe> recipes;
  recipes.reserve(context.node.outputs.size());
  for (size_t index = 0; index < context.node.outputs.size(); ++index) {
    recipes.push_back(recipe_of(fmt::format("{} of {}", index, whole)));
  }
  return recipes;
}

Recipe recipe_of_node(const RuleContext& context, size_t first_input) {
  std::string description = context.node.op;
  for (const Operand& input : std::span(context.inputs).subspan(first_input)) {
    description += describe_constant(context.terms, input);
  }
  return recipe_of(description + describe_attributes(context.node));
}

}  // namespace mxviz::diff
