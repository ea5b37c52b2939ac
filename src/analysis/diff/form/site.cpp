#include "analysis/diff/form/site.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

std::string digest_of(const Array& array) {
  const std::span<const std::byte> bytes = array.bytes();
  return text_of(recipe_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

}  // namespace

void require(bool condition) {
  if (!condition) throw Fault("form", "the node has no normal form");
}

Ints axes_from(int64_t first, int64_t rank) {
  Ints axes(std::max<int64_t>(rank - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

double Site::scalar(size_t input) const {
  const std::optional<double> number = has(input) ? terms.scalar(inputs[input]) : std::nullopt;
  require(number.has_value());
  return *number;
}

Ints Site::integers(size_t input) const {
  const std::optional<Ints> values = onnx_ops::integers_of(facts.facts(In(input)));
  require(values.has_value());
  return *values;
}

Dims Site::sizes(size_t input) const {
  const std::optional<Dims> values = onnx_ops::elements_of(facts.facts(In(input)));
  require(values && std::ranges::all_of(*values, &Dim::is_printable));
  return *values;
}

PerChannel Site::channel_values(size_t input, const Dim& channels) const {
  require(has(input) && terms.is(inputs[input], kConstant) && inputs[input].shape.elements() == channels);
  const std::optional<Array>& value = terms[inputs[input]].value;
  if (!value) return {};
  terms.numbers.spend(channels.number());
  return value->numbers();
}

Recipe Site::recipe(size_t first_input) const {
  std::string description = node.op;
  for (const Operand& input : std::span(inputs).subspan(first_input)) {
    const Term* constant = input.present() ? &terms[input] : nullptr;
    description += fmt::format("({} {})", input.shape.str(), constant ? text_of(constant->recipe) : "");
    if (constant && constant->value) description += digest_of(*constant->value);
  }
  std::map<std::string_view, const AttributeValue*> in_order;
  for (const Attribute& attribute : node.attributes) in_order[attribute.name] = &attribute.value;
  in_order.erase("momentum");  // it is for training
  for (const auto& [name, value] : in_order) {
    const auto* array = std::get_if<Array>(value);
    description += fmt::format(" {}={}", name, array ? digest_of(*array) : to_text(*value));
  }
  return recipe_of(description);
}

Operands Site::kept(Operands operands, Attributes attributes) const {
  while (!operands.empty() && !operands.back().present()) operands.pop_back();
  return outputs_of(
      terms.add({.op = node.op, .attributes = std::move(attributes), .operands = std::move(operands)}, result, dtype),
      node);
}

Operands outputs_of(const Operand& first, const Node& node) {
  Operands results;
  for (uint32_t index = 0; index < node.outputs.size(); ++index) results.push_back({first.term, index});
  return results;
}

bool is_weights(const Site& site, const Operand& x) {
  constexpr int64_t kLargestFill = 1 << 16;
  if (!site.terms.is(x, kConstant) || !x.shape.numbers()) return false;
  const std::optional<Array>& value = site.terms[x].value;
  return !value || value->size() > 1 || x.shape.elements().number() <= kLargestFill;
}

Operand add_layer(const Site& site, Term term, const Shape& result, int64_t channel_axis, const Operand& bias) {
  const DType dtype = term.operands[0].dtype.value_or(DType::float32);
  require(is_float(dtype) && result[channel_axis].number() > 0);
  const Shape told = site.facts.shape(Out());
  const bool retold = site.is_pinned && told.rank() == result.rank() && told[channel_axis] == result[channel_axis];
  const Shape& seen = retold ? told : result;
  term.affine = {.inner = seen.from(channel_axis + 1).elements(),
                 .channels = static_cast<size_t>(result[channel_axis].number()),
                 .tolerance = tolerance_of(dtype)};
  const Operand layer = site.terms.add(std::move(term), result, dtype).seen_as(seen);
  return bias.present() ? site.terms.binary("Add", layer, bias) : layer;
}

}  // namespace mxviz::diff
