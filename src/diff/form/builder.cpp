#include "diff/form/builder.h"

#include <algorithm>
#include <string_view>

namespace mxviz::diff {
namespace {

// Larger constants are the same only when they share their bytes, so that weights are not read here.
constexpr size_t kInternedBytes = 1024;

size_t bytes_hash(const void* data, size_t size) {
  return std::hash<std::string_view>()({static_cast<const char*>(data), size});
}

size_t identity_hash(const Term& term) {
  size_t hash = outline_hash(term);
  for (const Operand& operand : term.operands) hash = mixed(mixed(hash, operand.term), operand.index);
  for (const Attribute& attribute : term.attributes) {
    if (const auto* number = std::get_if<double>(&attribute.value)) hash = mixed(hash, std::hash<double>()(*number));
  }
  for (const PerChannel* values : {&term.affine.scale, &term.affine.shift}) {
    hash = mixed(hash, bytes_hash(values->data(), values->size() * sizeof(double)));
  }
  if (!term.value) return hash;
  const auto bytes = term.value->bytes();
  return mixed(hash, bytes.size() <= kInternedBytes ? bytes_hash(bytes.data(), bytes.size())
                                                    : std::hash<const void*>()(bytes.data()));
}

bool identical(const Term& a, const Term& b) {
  const auto same_operand = [](const Operand& x, const Operand& y) { return x.same_tensor(y) && x.shape == y.shape; };
  const auto same_attribute = [](const Attribute& x, const Attribute& y) {
    return x.name == y.name && x.value == y.value;
  };
  return a.op == b.op && a.sizes == b.sizes && a.dtype == b.dtype && a.affine == b.affine && a.guard == b.guard &&
         a.slot == b.slot && a.weights_transposed == b.weights_transposed && a.understood == b.understood &&
         std::ranges::equal(a.operands, b.operands, same_operand) &&
         std::ranges::equal(a.attributes, b.attributes, same_attribute) &&
         (!a.value || a.value->bytes().data() == b.value->bytes().data() || *a.value == *b.value) &&
         (!a.value || a.value->size() == b.value->size());
}

// Two of these may be different tensors although they look alike.
bool is_unique(const Term& term) {
  return term.is_random() || term.op == kInput || term.op == kOutput || !term.bodies.empty() ||
         !term.affine.is_known() || (term.op == kConstant && !term.value);
}

}  // namespace

size_t outline_hash(const Term& term) {
  size_t hash = std::hash<std::string>()(term.op);
  for (const Dim& size : term.sizes) hash = mixed(hash, size.hash());
  for (const Attribute& attribute : term.attributes) {
    if (const auto* integer = std::get_if<int64_t>(&attribute.value)) hash = mixed(hash, *integer);
    if (const auto* ints = std::get_if<Ints>(&attribute.value)) {
      for (const int64_t integer : *ints) hash = mixed(hash, integer);
    }
  }
  return mixed(hash, term.slot);
}

bool Builder::is(const Operand& operand, std::string_view op) const {
  return operand.present() && (*this)[operand].op == op && (*this)[operand].understood;
}

std::optional<double> Builder::scalar(const Operand& operand) const {
  if (!is(operand, kConstant)) return std::nullopt;
  const auto& value = (*this)[operand].value;
  if (!value || value->size() == 0) return std::nullopt;
  const double first = value->number(0);
  for (size_t i = 1; i < value->size(); ++i) {
    if (value->number(i) != first) return std::nullopt;
  }
  return first;
}

Operand Builder::add(Term term, Shape shape, MaybeDType dtype) {
  Operand result{.term = static_cast<TermId>(terms_.size()), .shape = shape, .dtype = dtype};
  if (term.steps.empty()) term.steps = {step};
  if (!term.dtype) term.dtype = dtype;
  if (term.understood && term.op != "Cast" && term.op != kOutput && dtype && is_float(*dtype)) {
    MaybeDType widest;
    for (const Operand& operand : term.operands) {
      if (!operand.present() || (*this)[operand].is_leaf() || operand.dtype != dtype) continue;
      const MaybeDType own = operand.index == 0 ? (*this)[operand].dtype : dtype;
      if (own && (!widest || size_of(*own) > size_of(*widest))) widest = own;
    }
    if (widest) term.dtype = widest;
  }
  std::ranges::sort(term.attributes, {}, &Attribute::name);
  if (!is_unique(term)) {
    const size_t hash = identity_hash(term);
    for (auto [it, end] = by_hash_.equal_range(hash); it != end; ++it) {
      if (!identical(terms_[it->second], term)) continue;
      result.term = it->second;
      return result;
    }
    by_hash_.emplace(hash, result.term);
  }
  term.shape = std::move(shape);
  term.range = range_of(term, *this);
  terms_.push_back(std::move(term));
  return result;
}

Operand Builder::constant(std::optional<Array> value, Shape shape, MaybeDType dtype) {
  return add({.op = std::string(kConstant), .value = std::move(value)}, std::move(shape), dtype);
}

std::vector<Term> Builder::take_terms() && {
  return {std::make_move_iterator(terms_.begin()), std::make_move_iterator(terms_.end())};
}

Term Builder::successor(const Operand& from, std::string op) const {
  constexpr size_t kMostSteps = 64;  // each term of a chain has a copy
  Term term{.op = std::move(op), .steps = (*this)[from].steps};
  if (term.steps.size() == kMostSteps) term.steps.pop_back();
  if (term.steps.back() != step) term.steps.push_back(step);
  return term;
}

Operand Builder::rebuilt(const Operand& x, const Operand& first) {
  Term term = (*this)[x];
  term.dtype = {};
  term.operands[0] = first.seen_as(term.operands[0].shape);
  const Shape natural = term.shape;
  return add(std::move(term), natural, first.dtype).seen_as(x.shape);
}

Grouped grouped(const Shape& shape, const std::vector<int>& kinds) {
  Grouped groups;
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    if (!groups.kinds.empty() && groups.kinds.back() == kinds[axis]) {
      groups.sizes.back() = groups.sizes.back() * shape[axis];
    } else {
      groups.sizes.push_back(shape[axis]);
      groups.kinds.push_back(kinds[axis]);
    }
  }
  return groups;
}

Operand flat(const Operand& x) { return is_printable(x.shape) ? x.seen_as({x.shape.elements()}) : x; }

Shape broadcast_shape(const Shape& a, const Shape& b) {
  if (a.rank() < b.rank()) return broadcast_shape(b, a);
  Shape result = a;
  for (int64_t axis = -b.rank(); axis < 0; ++axis) {
    if (a[axis] == 1) result[axis] = b[axis];
    if (b[axis] != 1 && b[axis] != result[axis]) throw Fault("shape", "sizes that may not broadcast");
  }
  return result;
}

}  // namespace mxviz::diff
