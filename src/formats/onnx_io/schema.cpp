#include "formats/onnx_io/schema.h"

#include <fmt/format.h>
#include <onnx/defs/schema.h>

#include <algorithm>
#include <span>

#include "base/diag/letter_case.h"
#include "formats/onnx_io/versions.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::onnx_io {
namespace {

// libonnx may be no newer than the dialect, so what later opsets added to its operators is listed here.
struct Addition {
  std::string_view op;
  int64_t since;
  std::string_view attribute, type;
};
constexpr Addition kAdditions[] = {
    {"LpPool", 18, "ceil_mode", "int"},
    {"LpPool", 18, "dilations", "ints"},
    {"Resize", 18, "antialias", "int"},
    {"Resize", 18, "axes", "ints"},
    {"Resize", 18, "keep_aspect_ratio_policy", "string"},
    {"Split", 18, "num_outputs", "int"},
    {"AveragePool", 19, "dilations", "ints"},
    {"Cast", 19, "saturate", "int"},
    {"CastLike", 19, "saturate", "int"},
    {"QuantizeLinear", 19, "saturate", "int"},
    {"DequantizeLinear", 21, "block_size", "int"},
    {"QuantizeLinear", 21, "block_size", "int"},
    {"QuantizeLinear", 21, "output_dtype", "int"},
    {"DequantizeLinear", 23, "output_dtype", "int"},
    {"QuantizeLinear", 23, "precision", "int"},
    {"Cast", 24, "round_mode", "string"},
    {"CastLike", 24, "round_mode", "string"},
    {"Range", 27, "stash_type", "int"},
    {"SpaceToDepth", 28, "mode", "string"},

    {"MeanVarianceNormalization", 29, "epsilon", "float"},
};

struct Change {
  std::string_view op;
  int64_t since;
};
constexpr Change kLaterOperators[] = {
    {"BitwiseAnd", 18},         {"BitwiseNot", 18}, {"BitwiseOr", 18},  {"BitwiseXor", 18},
    {"GroupNormalization", 18}, {"Mish", 18},       {"DeformConv", 19}, {"Gelu", 20},
    {"RMSNormalization", 23},   {"Swish", 24},      {"Expm1", 29},      {"Log1p", 29},
};
// Those that gained other dtypes than bfloat16.
constexpr Change kWidenings[] = {
    {"DequantizeLinear", 19}, {"QuantizeLinear", 19}, {"IsInf", 20},    {"ReduceMax", 20}, {"ReduceMin", 20},
    {"QLinearMatMul", 21},    {"Range", 27},          {"BitShift", 28}, {"Celu", 28},
};

std::optional<int64_t> opset_of_change(std::span<const Change> changes, std::string_view op) {
  const auto found = std::ranges::find(changes, op, &Change::op);
  return found == changes.end() ? std::nullopt : std::optional(found->since);
}

void add_later_changes(Schema& schema, std::string_view op, int64_t opset) {
  for (const Addition& addition : kAdditions) {
    if (addition.op == op && addition.since <= opset) {
      schema.attributes[std::string(addition.attribute)] = {.type = std::string(addition.type)};
    }
  }
  if (opset >= kLooseOperandsOpset && op.ends_with("ND")) schema.inputs[1].dtypes.insert(DType::int32);
  if (opset < kAxesInputOpset) return;
  if (is_late_reduction(op)) {
    schema.attributes.erase("axes");
    schema.attributes["noop_with_empty_axes"] = {.type = "int"};
  }
  if (is_late_reduction(op) || op == "Pad") {
    schema.inputs.push_back({.name = "axes", .dtypes = {DType::int64}, .is_optional = true});
    if (op == "Pad") schema.inputs.back().dtypes.insert(DType::int32);
    ++schema.most_inputs;
  }
}

std::vector<Schema::Formal> formals_of(const std::vector<onnx::OpSchema::FormalParameter>& parameters) {
  std::vector<Schema::Formal> formals;
  for (const auto& parameter : parameters) {
    Schema::Formal formal{.name = parameter.GetName(), .is_optional = parameter.GetOption() != onnx::OpSchema::Single};
    if (parameter.GetIsHomogeneous()) formal.shared_type = parameter.GetTypeStr();
    for (const onnx::DataType type : parameter.GetTypes()) {
      constexpr std::string_view kTensor = "tensor(";
      if (!type->starts_with(kTensor)) continue;
      const std::string name = type->substr(kTensor.size(), type->size() - kTensor.size() - 1);
      if (const MaybeDType dtype = onnx_ops::dtype_of_onnx_name(name)) formal.dtypes.insert(*dtype);
    }
    formals.push_back(std::move(formal));
  }
  return formals;
}

std::optional<Schema> load_schema(const std::string& op, int64_t opset) {
  const auto* source = onnx::OpSchemaRegistry::Schema(op, static_cast<int>(std::min(opset, kDialectOpset)));
  if (!source || source->deprecated() || (opset > kDialectOpset && !onnx_ops::is_known(op))) return std::nullopt;
  Schema schema{.inputs = formals_of(source->inputs()),
                .outputs = formals_of(source->outputs()),
                .least_inputs = static_cast<size_t>(source->min_input()),
                .most_inputs = static_cast<size_t>(source->max_input()),
                .least_outputs = static_cast<size_t>(source->min_output()),
                .most_outputs = static_cast<size_t>(source->max_output()),
                .takes_other_attributes = op == "LayerNormalization"};
  for (const auto& [name, attribute] : source->attributes()) {
    schema.attributes[name] = {.type = lower_case(onnx::AttributeProto::AttributeType_Name(attribute.type)),
                               .required = attribute.required};
  }
  add_later_changes(schema, op, opset);
  return schema;
}

}  // namespace

std::optional<std::string> Schema::misfit(const FileNode& node) const {
  std::map<std::string_view, std::string_view> given;
  for (const Attribute& attribute : node.attributes) given[attribute.name] = onnx_ops::type_name(attribute.value);
  for (const FileGraph& graph : node.graphs) given[graph.name] = "graph";
  for (const auto& [name, attribute] : node.unread_attributes) given[name] = attribute.type;
  for (const auto& [name, type] : given) {
    const auto rule = attributes.find(name);
    if (rule == attributes.end() && (takes_other_attributes || name.starts_with("__"))) continue;
    if (rule == attributes.end()) return fmt::format("has no attribute '{}'", name);
    if (rule->second.type != type) return fmt::format("takes '{}' as {}, not as {}", name, rule->second.type, type);
  }
  for (const auto& [name, rule] : attributes) {
    if (rule.required && !given.contains(name)) return fmt::format("needs the attribute '{}'", name);
  }
  const size_t count = node.inputs.size();
  if (count < least_inputs) return fmt::format("needs {} inputs, not {}", least_inputs, count);
  if (count > most_inputs) return fmt::format("takes at most {} inputs, not {}", most_inputs, count);
  for (size_t index = 0; index < count; ++index) {
    if (node.inputs[index].empty() && !input(index).is_optional) {
      return fmt::format("needs its input '{}'", input(index).name);
    }
  }
  if (node.outputs.size() < least_outputs)
    return fmt::format("needs {} outputs, not {}", least_outputs, node.outputs.size());
  if (node.outputs.size() > most_outputs) {
    return fmt::format("has at most {} outputs, not {}", most_outputs, node.outputs.size());
  }
  return std::nullopt;
}

const Schema* find_schema(const std::string& op, int64_t opset) {
  thread_local std::map<std::pair<std::string, int64_t>, Schema> loaded;
  auto found = loaded.find({op, opset});
  if (found == loaded.end()) {
    std::optional<Schema> schema = load_schema(op, opset);
    if (!schema) return nullptr;
    found = loaded.emplace(std::pair(op, opset), std::move(*schema)).first;
  }
  return &found->second;
}

int64_t defining_opset(const std::string& op, int64_t opset) {
  if (opset < 1 || opset > kDialectOpset) return opset;
  const auto* source = onnx::OpSchemaRegistry::Schema(op, static_cast<int>(opset));
  return source ? source->since_version() : opset;
}

std::optional<int64_t> first_later_opset(std::string_view op) { return opset_of_change(kLaterOperators, op); }

bool may_have_gained(std::string_view op, int64_t opset, DType dtype) {
  return opset > kDialectOpset &&
         (dtype == DType::bfloat16 || opset >= opset_of_change(kWidenings, op).value_or(INT64_MAX));
}

std::string listed_dtypes(const std::set<DType>& dtypes) {
  std::string text;
  size_t left = dtypes.size();
  for (const DType dtype : dtypes) {
    text += name_of(dtype);
    if (--left > 0) text += left == 1 ? " or " : ", ";
  }
  return text;
}

}  // namespace mxviz::onnx_io
