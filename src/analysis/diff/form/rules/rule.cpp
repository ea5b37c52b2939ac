#include "analysis/diff/form/rules/rule.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

using RulesByOperator = std::unordered_map<std::string_view, const Rule*>;

std::vector<std::string_view> words_of(std::string_view list) {
  std::vector<std::string_view> words;
  size_t begin = 0;
  while (begin < list.size()) {
    const size_t end = std::min(list.find(' ', begin), list.size());
    words.push_back(list.substr(begin, end - begin));
    begin = end + 1;
  }
  return words;
}

RulesByOperator collect_rules() {
  const auto groups = {elementwise_rules(), gather_rules(),    layout_rules(), normalisation_rules(), product_rules(),
                       recurrent_rules(),   reduction_rules(), resize_rules(), selection_rules(),     window_rules()};
  RulesByOperator rules;
  for (const std::span<const Rule> group : groups) {
    for (const Rule& rule : group) {
      for (const std::string_view op : words_of(rule.ops)) rules[op] = &rule;
    }
  }
  return rules;
}

bool covers_attributes(const Rule& rule, const Node& node) {
  if (rule.attributes == Rule::kAllAttributes) return true;

  const std::vector<std::string_view> listed = words_of(rule.attributes);
  const auto is_covered = [&](const Attribute& attribute) {
    return std::ranges::count(listed, attribute.name) > 0 || onnx_ops::has_default_value(node.op, attribute);
  };
  return std::ranges::all_of(node.attributes, is_covered);
}

}  // namespace

const Rule* rule_for(const Node& node) {
  static const RulesByOperator kRules = collect_rules();
  const bool is_standard_operator = node.rule != nullptr;
  if (!is_standard_operator) return nullptr;

  const auto found = kRules.find(node.op);
  if (found == kRules.end() || !covers_attributes(*found->second, node)) return nullptr;
  return found->second;
}

}  // namespace mxviz::diff
