#include "ops/onnx_ops/signature.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace mxviz::onnx_ops {
namespace {

std::vector<std::string_view> split_words(std::string_view text, char separator) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    words.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

template <typename T>
T parse_literal(std::string_view text) {
  T value{};
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

// A file holds floats as float32. Rounding here too makes the same number compare equal, whoever wrote the node.
void convert_to(std::string_view type, AttributeValue& value) {
  if (const auto* whole = std::get_if<int64_t>(&value); whole && type == "float") value = static_cast<double>(*whole);
  if (const auto* list = std::get_if<Ints>(&value); list && type == "floats") {
    value = std::vector<double>(list->begin(), list->end());
  }
  if (auto* number = std::get_if<double>(&value)) *number = static_cast<float>(*number);
}

}  // namespace

Signature::Signature(const Definition& definition) : definition_(&definition) {
  std::vector<PortSpec>* side = &inputs_;
  for (const std::string_view word : split_words(definition.ports, ' ')) {
    if (word == "->") {
      side = &outputs_;
    } else {
      side->push_back(parse_port(word));
    }
  }
  for (const std::string_view word : split_words(definition.attributes, ' ')) {
    attributes_.push_back(parse_attribute(word));
  }
}

Signature::PortSpec Signature::parse_port(std::string_view text) {
  const std::vector<std::string_view> parts = split_words(text, ':');
  PortSpec port{.name = parts.at(0), .types = split_words(parts.at(1), '|')};
  port.repeated = strip_suffix(port.name, "...");
  port.optional = strip_suffix(port.name, "?");
  const std::string_view kind = parts.size() > 2 ? parts[2] : "";
  if (kind == "state") port.slot = Slot::state;
  if (kind == "weight") port.slot = Slot::weight;
  port.is_list = kind == "list";
  port.is_single = kind == "single";
  return port;
}

Signature::AttributeSpec Signature::parse_attribute(std::string_view text) {
  const bool required = strip_suffix(text, "!");
  const std::vector<std::string_view> sides = split_words(text, '=');
  const std::vector<std::string_view> parts = split_words(sides.at(0), ':');
  AttributeSpec attribute{.name = parts.at(0), .type = parts.at(1), .required = required};
  if (sides.size() == 1) return attribute;
  const std::vector<std::string_view> values = split_words(sides[1], '|');
  if (values.size() > 1) attribute.choices = values;
  if (required) return attribute;
  if (attribute.type == "int") {
    attribute.fallback = parse_literal<int64_t>(values.front());
  } else if (attribute.type == "float") {
    attribute.fallback = static_cast<double>(parse_literal<float>(values.front()));
  } else {
    attribute.fallback = std::string(values.front());
  }
  return attribute;
}

const Signature::PortSpec& Signature::spec(Port port) const {
  const std::vector<PortSpec>& side = port.is_output ? outputs_ : inputs_;
  return side[std::min(port.index, side.size() - 1)];
}

bool Signature::has_type_of_output(size_t input) const { return spec(In(input)).types == outputs_.front().types; }

bool Signature::has_attribute(std::string_view name) const {
  return std::ranges::find(attributes_, name, &AttributeSpec::name) != attributes_.end();
}

bool Signature::is_default(const Attribute& attribute) const {
  const auto known = std::ranges::find(attributes_, attribute.name, &AttributeSpec::name);
  return known != attributes_.end() && known->fallback == attribute.value;
}

void Signature::apply(Node& node) const {
  apply_ports(node);
  apply_attributes(node);
  if (definition_->complete) definition_->complete(node);
}

void Signature::apply_ports(Node& node) const {
  const auto require_room = [&](const std::vector<PortSpec>& specs, size_t count, std::string_view side) {
    if (count <= specs.size() || (!specs.empty() && specs.back().repeated)) return;
    throw Fault("wiring", fmt::format("{} has {} {}, but at most {} can be", node.op, count, side, specs.size()));
  };
  const size_t own = own_input_count(node);
  require_room(inputs_, own, "inputs");
  require_room(outputs_, node.outputs.size(), "outputs");
  if (node.outputs.empty()) throw Fault("wiring", fmt::format("{} has no output", node.op));
  for (size_t index = 0; index < std::max(own, inputs_.size()); ++index) {
    if (spec(In(index)).optional || (index < own && node.inputs[index].present())) continue;
    throw Fault("wiring", fmt::format("{} lacks its input '{}'", node.op, spec(In(index)).name));
  }

  node.ports.assign(node.inputs.size(), {.name = "captured"});
  for (size_t index = 0; index < own; ++index) {
    const PortSpec& port = spec(In(index));
    node.ports[index] = {.name = std::string(port.name), .slot = port.slot};
    if (port.repeated) node.ports[index].name += std::to_string(index + 1 - inputs_.size());
  }
}

void Signature::apply_attributes(Node& node) const {
  for (Attribute& attribute : node.attributes) {
    const auto known = std::ranges::find(attributes_, attribute.name, &AttributeSpec::name);
    if (known == attributes_.end()) {
      throw Fault("attribute", fmt::format("{} has no attribute '{}'", node.op, attribute.name));
    }
    convert_to(known->type, attribute.value);
    if (const std::string_view type = type_name(attribute.value); type != known->type) {
      throw Fault("attribute",
                  fmt::format("the attribute '{}' has the type {}, but must be {}", attribute.name, type, known->type));
    }
    if (!known->choices.empty() && std::ranges::count(known->choices, to_text(attribute.value)) == 0) {
      throw Fault("attribute", fmt::format("{} is '{}', but must be one of {}", attribute.name,
                                           to_text(attribute.value), fmt::join(known->choices, ", ")));
    }
  }
  for (const AttributeSpec& known : attributes_) {
    if (find(node.attributes, known.name)) continue;
    if (known.required) throw Fault("attribute", fmt::format("{} needs the attribute '{}'", node.op, known.name));
    if (known.fallback) node.attributes.emplace_back(std::string(known.name), *known.fallback, true);
  }
}

bool Signature::state_type(ShapeContext& ctx, Port port, std::string_view type, Sharing& sharing) const {
  if (type.starts_with('@')) {
    const Attribute* attribute = find(ctx.node().attributes, type.substr(1));
    if (!attribute) return false;
    const auto* array = std::get_if<Array>(&attribute->value);
    ctx.unify(port, array ? array->dtype() : dtype_of_onnx_code(std::get<int64_t>(attribute->value)));
  } else if (type == "index") {
    const MaybeDType dtype = ctx.dtype(port);
    if (dtype && dtype != DType::int32 && dtype != DType::int64) {
      throw Fault("dtype",
                  fmt::format("the input '{}' is {}, but must be int32 or int64", spec(port).name, name_of(*dtype)));
    }
  } else if (type.size() > 1) {
    ctx.unify(port, dtype_named(type));
  } else if (type != "*") {
    if (port.is_output && !sharing.contains(type) && type != spec(port).types.back()) return false;
    sharing[type].push_back(port);
  }
  return true;
}

void Signature::infer_types(ShapeContext& ctx) const {
  const Node& node = ctx.node();
  Sharing sharing;
  const auto visit = [&](Port port) {
    if (!ctx.has(port)) return;
    for (const std::string_view type : spec(port).types) {
      if (state_type(ctx, port, type, sharing)) return;
    }
  };
  for (size_t index = 0, own = own_input_count(node); index < own; ++index) visit(In(index));
  for (size_t index = 0; index < ctx.output_count(); ++index) visit(Out(index));

  for (const auto& [letter, ports] : sharing) {
    const auto typed = std::ranges::find_if(ports, [&](Port port) { return ctx.dtype(port).has_value(); });
    if (typed == ports.end()) continue;
    const MaybeDType dtype = ctx.dtype(*typed);
    for (const Port port : ports) ctx.unify(port, dtype);
  }
}

void Signature::check_ranks(ShapeContext& ctx) const {
  for (size_t index = 0, own = own_input_count(ctx.node()); index < own; ++index) {
    const PortSpec& port = spec(In(index));
    const Shape& shape = ctx.facts(In(index)).shape;
    if (!shape.has_rank()) continue;
    const auto refuse = [&](std::string_view needed) {
      ctx.fail("the input '{}' must be {}, but its shape is {}", port.name, needed, shape.str());
    };
    if (port.is_list && shape.rank() != 1) refuse("a list, with one axis");
    if (port.is_single && surely_different(shape.elements(), 1)) refuse("one value");
  }
}

const Signature* find_signature(std::string_view op) {
  static const auto signatures = [] {
    std::map<std::string_view, Signature> all;
    for (const Definitions family :
         {control_operators(), elementwise_operators(), indexing_operators(), normalisation_operators(),
          product_operators(), reduction_operators(), resampling_operators(), reshaping_operators(), source_operators(),
          window_operators()}) {
      for (const Definition& definition : family) all.emplace(definition.name, definition);
    }
    return all;
  }();
  const auto found = signatures.find(op);
  return found == signatures.end() ? nullptr : &found->second;
}

}  // namespace mxviz::onnx_ops
