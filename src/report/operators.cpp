#include "report/operators.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "ops/mxnet_ops/registry.h"
#include "report/table.h"

namespace mxviz::report {
namespace {

using mxnet_ops::AttrSpec;
using mxnet_ops::Definition;
using mxnet_ops::Description;
using mxnet_ops::OutputPort;
using Words = std::vector<std::string>;

constexpr std::string_view kReferenceIntroduction = R"(# Operators

<!-- Written by: mxviz ops --markdown > docs/operators.md -->

{}.
`mxviz ops NAME` describes one, with the types of its attributes. An operator that is not here, such as `Custom`, gets
a warning, and only what depends on it stays unknown.

- **Inputs** and **outputs** are those with every attribute at its default; attributes such as `no_bias` and
  `num_outputs` change them. A tensor is named `NODE_OUTPUT`, and an output in brackets is [hidden](names.md).
- An **attribute** without a default is required. Those that change no result, such as `workspace`, are accepted and
  not listed.
- **Shapes** is whether shapes and dtypes are inferred. **ONNX** is whether there is an export, which may still refuse
  some attribute values, and then says why.
)";

std::string yes_or_no(bool value) { return value ? "yes" : "no"; }

std::string comma_list(const Words& words) { return fmt::to_string(fmt::join(words, ", ")); }

std::string code_list(Words words) {
  for (std::string& word : words) word = fmt::format("`{}`", word);
  return comma_list(words);
}

Words input_words(const Description& description) {
  Words words;
  for (const InputPort& port : description.ports.inputs) words.push_back(port.name);
  return words;
}

Words output_words(const Description& description) {
  Words words;
  for (const OutputPort& port : description.ports.outputs)
    words.push_back(port.hidden ? '[' + port.suffix + ']' : port.suffix);
  return words;
}

Words attribute_words(const Description& description) {
  Words words;
  for (const AttrSpec& spec : description.attributes)
    words.push_back(spec.fallback ? spec.name + '=' + *spec.fallback : spec.name);
  return words;
}

std::string coverage(Definitions definitions) {
  return fmt::format("mxviz knows the outputs of {} operators, infers {} and exports {}", definitions.size(),
                     std::ranges::count(definitions, true, &Definition::infers),
                     std::ranges::count(definitions, true, &Definition::exports));
}

Json operator_json(const Definition& definition) {
  const Description description = mxnet_ops::describe(definition);
  std::vector<Json> outputs;
  outputs.reserve(description.ports.outputs.size());
  for (const OutputPort& port : description.ports.outputs) {
    outputs.push_back(Json::object({{"suffix", port.suffix}, {"hidden", port.hidden}}));
  }
  std::vector<Json> attributes;
  attributes.reserve(description.attributes.size());
  for (const AttrSpec& spec : description.attributes) {
    attributes.push_back(Json::object({{"name", spec.name}, {"type", spec.type}, {"default", spec.fallback}}));
  }
  return Json::object({{"name", definition.name},
                       {"aliases", definition.aliases},
                       {"family", name_of(definition.family)},
                       {"infers", definition.infers},
                       {"exports", definition.exports},
                       {"inputs", input_words(description)},
                       {"outputs", Json::array(outputs)},
                       {"attributes", Json::array(attributes)}});
}

}  // namespace

std::string operators_text(Definitions definitions, const Terminal& terminal) {
  Table table{.columns = {{"Operator"}, {"Family"}, {"Shapes"}, {"ONNX"}, {"Aliases", Column::Kind::elastic}}};
  for (const Definition& definition : definitions) {
    table.rows.push_back({definition.name, std::string(name_of(definition.family)), yes_or_no(definition.infers),
                          yes_or_no(definition.exports), comma_list(definition.aliases)});
  }
  return fmt::format("{}\n{}\n", table.text(terminal), coverage(definitions));
}

std::string operator_text(const Definition& definition, const Terminal& terminal) {
  const Description description = mxnet_ops::describe(definition);
  std::string text = terminal.paint(definition.name, Ink::bold) + '\n';
  const auto add_line = [&](std::string_view title, std::string_view value) {
    if (!value.empty()) text += fmt::format("  {:9}{}\n", title, value);
  };
  add_line("Aliases", comma_list(definition.aliases));
  add_line("Family", name_of(definition.family));
  add_line("Inputs", comma_list(input_words(description)));
  const bool hides_some = std::ranges::any_of(description.ports.outputs, &OutputPort::hidden);
  add_line("Outputs", comma_list(output_words(description)) + (hides_some ? "  (in brackets: hidden)" : ""));
  add_line("Shapes", yes_or_no(definition.infers));
  add_line("ONNX", yes_or_no(definition.exports));
  Table table{.columns = {{"Attribute"}, {"Default"}, {"Type"}}};
  for (const AttrSpec& spec : description.attributes)
    table.rows.push_back({spec.name, spec.fallback.value_or("required"), spec.type});
  return table.rows.empty() ? text : text + '\n' + table.text(terminal);
}

std::string operators_markdown(Definitions definitions) {
  std::map<Family, Table> tables;
  for (const Definition& definition : definitions) {
    const Description description = mxnet_ops::describe(definition);
    const std::string aliases = definition.aliases.empty() ? "" : fmt::format(" ({})", code_list(definition.aliases));
    tables[definition.family].rows.push_back({fmt::format("`{}`{}", definition.name, aliases),
                                              code_list(input_words(description)), code_list(output_words(description)),
                                              code_list(attribute_words(description)), yes_or_no(definition.infers),
                                              yes_or_no(definition.exports)});
  }
  std::string text = fmt::format(kReferenceIntroduction, coverage(definitions));
  for (auto& [family, table] : tables) {
    table.columns = {{"Operator (aliases)"}, {"Inputs"}, {"Outputs"}, {"Attributes"}, {"Shapes"}, {"ONNX"}};
    text += fmt::format("\n## Family: {}\n\n{}", name_of(family), table.markdown());
  }
  return text;
}

Json operators_json(Definitions definitions) {
  std::vector<Json> rows;
  rows.reserve(definitions.size());
  for (const Definition& definition : definitions) rows.push_back(operator_json(definition));
  return Json::rows(rows);
}

}  // namespace mxviz::report
