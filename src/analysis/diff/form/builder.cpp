#include "analysis/diff/form/builder.h"

#include <algorithm>
#include <cmath>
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
  for (const Operand& operand : term.operands) {
    hash = mixed(mixed(hash, operand.term), operand.index);
    for (const Dim& size : operand.shape.has_rank() ? operand.shape.dims() : Dims()) hash = mixed(hash, size.hash());
  }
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
  return a.op == b.op && a.sizes == b.sizes && a.dtype == b.dtype && a.affine == b.affine &&
         a.edge_behaviour == b.edge_behaviour && a.recipe == b.recipe && a.position == b.position &&
         a.weights_transposed == b.weights_transposed && a.understood == b.understood &&
         std::ranges::equal(a.operands, b.operands, same_operand) &&
         std::ranges::equal(a.attributes, b.attributes, same_attribute) &&
         (!a.value || (a.value->size() == b.value->size() &&
                       (a.value->bytes().data() == b.value->bytes().data() || *a.value == *b.value)));
}

std::optional<double> only_number(const Array& array) {
  constexpr double kExactInDouble = 0x1p53;
  if (array.size() == 0) return std::nullopt;
  const double first = array.number(0);
  if (is_integer(array.dtype()) && std::abs(first) >= kExactInDouble) return std::nullopt;
  for (size_t i = 1; i < array.size(); ++i) {
    if (array.number(i) != first) return std::nullopt;
  }
  return first;
}

// Two of these may be different tensors although they look alike.
bool is_unique(const Term& term) {
  return term.is_random() || term.op == kInput || term.op == kOutput || term.op == kUnreadable ||
         !term.bodies.empty() || !term.affine.is_known() || (term.op == kConstant && !term.value);
}

}  // namespace

size_t outline_hash(const Term& term) {
  size_t hash = std::hash<std::string>()(term.op);
  for (const Dim& size : term.sizes) hash = mixed(hash, size.hash());
  for (const Attribute& attribute : term.attributes) {
    if (const auto* integer = std::get_if<int64_t>(&attribute.value)) hash = mixed(hash, *integer);
    if (const auto* text = std::get_if<std::string>(&attribute.value))
      hash = mixed(hash, std::hash<std::string>()(*text));
    if (const auto* ints = std::get_if<Ints>(&attribute.value)) {
      for (const int64_t integer : *ints) hash = mixed(hash, integer);
    }
  }
  return mixed(hash, term.position);
}

bool Builder::is(const Operand& operand, std::string_view op) const {
  return operand.present() && (*this)[operand].op == op && (*this)[operand].understood;
}

std::optional<double> Builder::scalar(const Operand& operand) const {
  if (!is(operand, kConstant)) return std::nullopt;
  const auto [known, is_new] = scalars_.try_emplace(operand.term);
  if (is_new && (*this)[operand].value) known->second = only_number(*(*this)[operand].value);
  return known->second;
}

void Builder::note_float_type(const Operand& x) {
  MaybeDType& narrowest = terms_[x.term].narrowest;
  if (x.is_real() && (!narrowest || size_of(*x.dtype) < size_of(*narrowest))) narrowest = x.dtype;
}

Operand Builder::add(Term term, Shape shape, MaybeDType dtype) {
  Operand result{.term = static_cast<TermId>(terms_.size()), .shape = shape, .dtype = dtype};
  if (term.steps.empty()) term.steps = {step};
  term.dtype = dtype;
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
  note_float_type(result);
  return result;
}

Operand Builder::constant(std::optional<Array> value, Shape shape, MaybeDType dtype) {
  return add({.op = std::string(kConstant), .value = std::move(value)}, std::move(shape), dtype);
}

std::vector<Term> Builder::take_terms() {
  return {std::make_move_iterator(terms_.begin()), std::make_move_iterator(terms_.end())};
}

Term Builder::successor(const Operand& from, std::string op) const {
  constexpr size_t kMostSteps = 64;  // each term of a chain has a copy
  Term term{.op = std::move(op), .steps = (*this)[from].steps};
  if (term.steps.size() == kMostSteps) term.steps.pop_back();
  if (term.steps.back() != step) term.steps.push_back(step);
  return term;
}

Operand Builder::inside(const Operand& x) const {
  Operand first = (*this)[x].operands[0];
  first.dtype = x.dtype;
  return first;
}

Operand Builder::rebuilt(const Operand& x, const Operand& first) {
  Term term = (*this)[x];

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

Shape around(const Shape& shape, int64_t axis) {
  return {shape.until(axis).elements(), shape[axis], shape.from(axis + 1).elements()};
}

Shape with_ones_at(Shape shape, const Ints& axes) {
  for (const int64_t axis : axes) shape[axis] = 1;
  return shape;
}

Operands side_by_side(const Operand& a, const Operand& b) {
  const Shape result = broadcast_shape(a.shape, b.shape);
  const auto repeats = [&](const Operand& x, int64_t axis) { return -axis > x.shape.rank() || x.shape[axis] == 1; };
  std::vector<int> kinds;
  for (int64_t axis = -result.rank(); axis < 0; ++axis)
    kinds.push_back(repeats(a, axis) ? 1 : repeats(b, axis) ? 2 : 0);
  const Grouped groups = grouped(result, kinds);
  Operands seen = {a.seen_as(groups.sizes), b.seen_as(groups.sizes)};
  for (size_t i = 0; i < groups.kinds.size(); ++i) {
    if (groups.kinds[i] != 0) seen[groups.kinds[i] - 1].shape[static_cast<int64_t>(i)] = 1;
  }
  return seen;
}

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
