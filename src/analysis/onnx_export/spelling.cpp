#include "analysis/onnx_export/spelling.h"

#include "formats/onnx_io/schema.h"
#include "formats/onnx_io/versions.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::onnx_export {
namespace {

constexpr const char* kPresent = "present";

void spell_attributes(onnx_io::FileNode& file, const Node& node, const onnx_io::Schema& schema, int64_t opset) {
  for (const Attribute& attribute : node.attributes) {
    const bool unsaid = attribute.is_default || !schema.attributes.contains(attribute.name);
    // These defaults differ between opsets, or runtimes ask for them.
    const bool always =
        onnx_io::is_softmax(node.op) || (node.op == "RoiAlign" && attribute.name.starts_with("coordinate"));
    if (always || !unsaid || !onnx_ops::has_default_value(node.op, attribute)) file.attributes.push_back(attribute);
  }
  if (node.op == "RoiAlign" && opset < onnx_io::kAlignedRoiOpset &&
      onnx_ops::text_of(node, "coordinate_transformation_mode") == "output_half_pixel") {
    unset(file.attributes, "coordinate_transformation_mode");
  }
}

void move_inputs_to_attributes(onnx_io::FileNode& file, const NodeFacts& facts, int64_t opset) {
  for (const onnx_io::MovedAttribute& moved : onnx_io::kMovedAttributes) {
    if (moved.op != file.op || moved.since <= opset || !facts.has(In(moved.input))) continue;
    const std::optional<Array>& value = facts.facts(In(moved.input)).value;
    if (!value || value->size() == 0) continue;
    const bool is_list = moved.form == onnx_io::MovedAttribute::Form::int64_list;
    file.attributes.emplace_back(std::string(moved.attribute),
                                 is_list ? AttributeValue(value->integers()) : AttributeValue(value->number(0)));
    file.inputs[moved.input].clear();
  }
}

std::optional<std::string> refused_dtype(const onnx_io::FileNode& file, const NodeFacts& facts,
                                         const onnx_io::Schema& schema) {
  std::map<std::string_view, DType> shared;
  const auto refusal = [&](Port port, const onnx_io::Schema::Formal& formal) -> std::optional<std::string> {
    const MaybeDType dtype = facts.dtype(port);
    if (!dtype) return std::nullopt;
    const DType first = shared.try_emplace(formal.shared_type, *dtype).first->second;
    if (!formal.shared_type.empty() && first != dtype)
      return fmt::format("cannot mix {} with {}", name_of(first), name_of(*dtype));
    if (formal.dtypes.contains(*dtype)) return std::nullopt;
    return fmt::format("{} {}, not {}", port.is_output ? "gives" : "takes", onnx_io::listed_dtypes(formal.dtypes),
                       name_of(*dtype));
  };
  for (size_t index = 0; index < file.inputs.size(); ++index) {
    if (file.inputs[index].empty()) continue;
    if (auto reason = refusal(In(index), schema.input(index))) return reason;
  }
  for (size_t index = 0; index < file.outputs.size(); ++index) {
    if (auto reason = refusal(Out(index), schema.output(index))) return reason;
  }
  return std::nullopt;
}

}  // namespace

Spelling spell(const NodeFacts& facts, int64_t opset) {
  const Node& node = facts.node();
  const onnx_io::Schema* schema = onnx_io::find_schema(node.op, opset);
  if (!schema) return {.obstacle = fmt::format("opset {} has no {}", opset, node.op)};

  Spelling spelling{.node = {.name = node.name, .op = node.op}};
  onnx_io::FileNode& file = spelling.node;
  for (size_t index = 0, own = onnx_ops::own_input_count(node); index < own; ++index) {
    file.inputs.emplace_back(facts.has(In(index)) ? kPresent : "");
    spelling.sources.emplace_back(index);
  }
  file.outputs.resize(node.outputs.size());
  for (const Subgraph& subgraph : node.subgraphs) file.graphs.push_back({.name = subgraph.name});
  spell_attributes(file, node, *schema, opset);
  move_inputs_to_attributes(file, facts, opset);
  while (file.inputs.size() > schema->least_inputs && file.inputs.back().empty()) file.inputs.pop_back();

  // Resize's roi and scales were not optional at first.
  for (size_t index = 1; node.op == "Resize" && index < std::min(file.inputs.size(), schema->least_inputs); ++index) {
    if (!file.inputs[index].empty()) continue;
    file.inputs[index] = kPresent;
    spelling.sources[index].reset();
  }

  std::optional<std::string> reason = schema->misfit(file);
  if (!reason) reason = refused_dtype(file, facts, *schema);
  if (reason) spelling.obstacle = fmt::format("in opset {}, {} {}", opset, node.op, *reason);
  return spelling;
}

}  // namespace mxviz::onnx_export
