// The text columns of a Definition, parsed.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ops/onnx_ops/definition.h"

namespace mxviz::onnx_ops {

class Signature {
 public:
  explicit Signature(const Definition& definition);

  const Definition& definition() const { return *definition_; }

  // Checks the node's ports and attributes, names the ports, and adds the defaults. Throws Fault.
  void apply(Node& node) const;
  void infer_types(ShapeContext& ctx) const;
  void check_ranks(ShapeContext& ctx) const;  // of the inputs that are lists or single values
  bool has_type_of_output(size_t input) const;
  bool has_attribute(std::string_view name) const;
  bool is_default(const Attribute& attribute) const;

 private:
  struct PortSpec {
    std::string_view name;
    std::vector<std::string_view> types;
    Slot slot = Slot::data;
    bool optional = false, repeated = false;
    bool is_list = false;
    bool is_single = false;
  };
  struct AttributeSpec {
    std::string_view name, type;
    std::optional<AttributeValue> fallback;
    std::vector<std::string_view> choices;  // empty if any value will do
    bool required = false;
  };
  using Sharing = std::map<std::string_view, std::vector<Port>>;  // the ports that have each type letter

  static PortSpec parse_port(std::string_view text);
  static AttributeSpec parse_attribute(std::string_view text);
  const PortSpec& spec(Port port) const;
  void apply_ports(Node& node) const;
  void apply_attributes(Node& node) const;
  // False when the node does not have this alternative.
  bool state_type(ShapeContext& ctx, Port port, std::string_view type, Sharing& sharing) const;

  const Definition* definition_;
  std::vector<PortSpec> inputs_, outputs_;
  std::vector<AttributeSpec> attributes_;
};

const Signature* find_signature(std::string_view op);  // null for an unknown operator

}  // namespace mxviz::onnx_ops
