#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/graph/array.h"

namespace mxviz {

// MXNet's values are always text, as the file has them; ONNX's are typed.
using AttributeValue =
    std::variant<std::string, int64_t, double, Ints, std::vector<double>, std::vector<std::string>, Array>;

struct Attribute {
  Attribute(std::string name, AttributeValue value, bool is_default = false)
      : name(std::move(name)), value(std::move(value)), is_default(is_default) {}
  Attribute(std::string name, std::integral auto value) : name(std::move(name)), value(static_cast<int64_t>(value)) {}

  std::string name;
  AttributeValue value;
  bool is_default = false;  // the file leaves it out

  bool operator==(const Attribute& other) const = default;
};
using Attributes = std::vector<Attribute>;

const Attribute* find(const Attributes& attributes, std::string_view name);
void set(Attributes& attributes, Attribute attribute);
void unset(Attributes& attributes, std::string_view name);

// Null when it is absent or of another type.
template <typename T>
const T* find_value(const Attributes& attributes, std::string_view name) {
  const Attribute* attribute = find(attributes, name);
  return attribute ? std::get_if<T>(&attribute->value) : nullptr;
}

// For people: floats at their shortest, large arrays by shape.
std::string to_text(const AttributeValue& value);
std::string shortest_text(double number);  // "2e-05", also for the float32 nearest to that

}  // namespace mxviz
