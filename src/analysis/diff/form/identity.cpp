#include "analysis/diff/form/identity.h"

#include <algorithm>
#include <functional>
#include <string_view>

namespace mxviz::diff {
namespace {

size_t bytes_hash(const void* data, size_t size) {
  return std::hash<std::string_view>()({static_cast<const char*>(data), size});
}

size_t numbers_hash(const PerChannel& numbers) { return bytes_hash(numbers.data(), numbers.size() * sizeof(double)); }

// A large constant is hashed by its address, so that weights are not read here.
size_t array_hash(const Array& array) {
  constexpr size_t kMostBytesRead = 1024;
  const auto bytes = array.bytes();
  if (bytes.size() > kMostBytesRead) return std::hash<const void*>()(bytes.data());
  return bytes_hash(bytes.data(), bytes.size());
}

size_t mix_operand(size_t hash, const Operand& operand) {
  hash = mix_hash(hash, operand.term);
  hash = mix_hash(hash, operand.index);
  for (const Dim& size : operand.shape) hash = mix_hash(hash, size.hash());
  return hash;
}

bool identical_attributes(const Attribute& a, const Attribute& b) { return a.name == b.name && a.value == b.value; }

bool identical_arrays(const Array& a, const Array& b) {
  if (a.size() != b.size()) return false;
  return a.bytes().data() == b.bytes().data() || a == b;
}

}  // namespace

size_t outline_hash(const Term& term) {
  size_t hash = std::hash<std::string>()(term.op);
  for (const Dim& size : term.sizes) hash = mix_hash(hash, size.hash());

  for (const Attribute& attribute : term.attributes) {
    if (const auto* integer = std::get_if<int64_t>(&attribute.value)) {
      hash = mix_hash(hash, *integer);
    } else if (const auto* text = std::get_if<std::string>(&attribute.value)) {
      hash = mix_hash(hash, std::hash<std::string>()(*text));
    } else if (const auto* integers = std::get_if<Ints>(&attribute.value)) {
      for (const int64_t each : *integers) hash = mix_hash(hash, each);
    }
  }
  return mix_hash(hash, term.position);
}

bool is_never_shared(const Term& term) {
  const bool is_input_or_output = term.op == kInput || term.op == kOutput;
  const bool is_unknown_constant = term.op == kUnreadable || (term.op == kConstant && !term.value);
  return is_input_or_output || is_unknown_constant || term.is_random() || !term.bodies.empty() ||
         !term.affine.is_known();
}

size_t identity_hash(const Term& term) {
  size_t hash = outline_hash(term);
  for (const Operand& operand : term.operands) hash = mix_operand(hash, operand);
  for (const Attribute& attribute : term.attributes) {
    if (const auto* number = std::get_if<double>(&attribute.value)) hash = mix_hash(hash, std::hash<double>()(*number));
  }
  hash = mix_hash(hash, numbers_hash(term.affine.scale));
  hash = mix_hash(hash, numbers_hash(term.affine.shift));
  return term.value ? mix_hash(hash, array_hash(*term.value)) : hash;
}

bool identical(const Term& a, const Term& b) {
  const bool same_kind = a.op == b.op && a.understood == b.understood && a.dtype == b.dtype && a.position == b.position;
  if (!same_kind) return false;

  const bool same_settings = a.sizes == b.sizes && a.weights_transposed == b.weights_transposed &&
                             a.edge_behaviour == b.edge_behaviour &&
                             std::ranges::equal(a.attributes, b.attributes, identical_attributes);
  if (!same_settings) return false;
  if (!std::ranges::equal(a.operands, b.operands, &Operand::same_tensor_and_shape)) return false;

  if (a.affine != b.affine || a.recipe != b.recipe) return false;
  return !a.value || identical_arrays(*a.value, *b.value);
}

}  // namespace mxviz::diff
