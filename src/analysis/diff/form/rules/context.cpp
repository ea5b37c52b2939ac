#include "analysis/diff/form/rules/context.h"

#include <algorithm>
#include <utility>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {

double RuleContext::scalar(size_t place) const {
  require(has(place));
  const std::optional<double> number = terms.scalar(inputs[place]);
  require(number.has_value());
  return *number;
}

Ints RuleContext::integers(size_t place) const {
  const std::optional<Ints> values = onnx_ops::integers_of(facts.facts(In(place)));
  require(values.has_value());
  return *values;
}

Dims RuleContext::sizes(size_t place) const {
  const std::optional<Dims> values = onnx_ops::elements_of(facts.facts(In(place)));
  require(values && std::ranges::all_of(*values, &Dim::is_printable));
  return *values;
}

PerChannel RuleContext::channel_values(size_t place, const Dim& channels) const {
  require(has(place));
  const Operand& constant = inputs[place];
  require(terms.is(constant, kConstant) && constant.shape.elements() == channels);

  const std::optional<Array>& value = terms[constant].value;
  if (!value) return {};
  terms.number_budget.spend(channels.number());
  return value->numbers();
}

Operands RuleContext::add_own_operator(Operands operands, Attributes attributes) const {
  drop_trailing_absent(operands);
  Term term{.op = node.op, .attributes = std::move(attributes), .operands = std::move(operands)};
  return all_outputs(terms.add(std::move(term), result, dtype), node);
}

void require(bool condition) {
  if (!condition) throw Fault("form", "the node has no normal form");
}

Operands all_outputs(const Operand& term, const Node& node) {
  Operands outputs;
  for (uint32_t index = 0; index < node.outputs.size(); ++index) outputs.push_back({.term = term.term, .index = index});
  return outputs;
}

void drop_trailing_absent(Operands& operands) {
  while (!operands.empty() && !operands.back().present()) operands.pop_back();
}

Operand scaled(Builder& terms, const Operand& x, double scale, double shift) {
  require(x.is_real());
  return terms.affine(x, Affine::uniform(scale, shift, *x.dtype));
}

}  // namespace mxviz::diff
