// The builder's store of terms.
#include "analysis/diff/form/builder.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "analysis/diff/form/identity.h"
#include "analysis/diff/form/range.h"

namespace mxviz::diff {
namespace {

std::optional<double> only_number_in(const Array& array) {
  constexpr double kExactInDouble = 0x1p53;
  if (array.size() == 0) return std::nullopt;

  const double first = array.number(0);
  if (is_integer(array.dtype()) && std::abs(first) >= kExactInDouble) return std::nullopt;

  for (size_t i = 1; i < array.size(); ++i) {
    if (array.number(i) != first) return std::nullopt;
  }
  return first;
}

}  // namespace

bool Builder::is(const Operand& operand, std::string_view op) const {
  if (!operand.present()) return false;
  const Term& term = (*this)[operand];
  return term.op == op && term.understood;
}

std::optional<double> Builder::scalar(const Operand& operand) const {
  if (!is(operand, kConstant)) return std::nullopt;

  const std::optional<Array>& value = (*this)[operand].value;
  const auto [known, is_new] = scalars_.try_emplace(operand.term);
  if (is_new && value) known->second = only_number_in(*value);
  return known->second;
}

Operand Builder::add(Term term, Shape shape, MaybeDType dtype) {
  if (term.steps.empty()) term.steps = {step};
  term.dtype = dtype;
  std::ranges::sort(term.attributes, {}, &Attribute::name);

  const auto new_id = static_cast<TermId>(terms_.size());
  if (!is_never_shared(term)) {
    const size_t hash = identity_hash(term);
    const auto [begin, end] = by_hash_.equal_range(hash);
    for (auto entry = begin; entry != end; ++entry) {
      const TermId id = entry->second;
      if (identical(terms_[id], term)) return {.term = id, .shape = std::move(shape), .dtype = dtype};
    }
    by_hash_.emplace(hash, new_id);
  }

  Operand result{.term = new_id, .shape = shape, .dtype = dtype};
  term.shape = std::move(shape);
  term.range = range_of(term, terms_);
  terms_.push_back(std::move(term));
  note_float_type(result);
  return result;
}

Operand Builder::constant(std::optional<Array> value, Shape shape, MaybeDType dtype) {
  return add({.op = std::string(kConstant), .value = std::move(value)}, std::move(shape), dtype);
}

Operand Builder::filled_with(int64_t number, Shape shape, DType dtype) {
  return constant(Array::of_integers(dtype, {}, Ints{number}), std::move(shape), dtype);
}

Operand Builder::first_element(const Operand& x) {
  const Array& all = (*this)[x].value.value();
  const auto first_bytes = all.bytes().first(size_of(all.dtype()));
  const Array first(all.dtype(), {}, Array::Bytes(first_bytes.begin(), first_bytes.end()));
  return constant(first, Shape::scalar(), all.dtype());
}

std::vector<Term> Builder::take_terms() {
  return {std::make_move_iterator(terms_.begin()), std::make_move_iterator(terms_.end())};
}

void Builder::note_float_type(const Operand& x) {
  if (!x.is_real()) return;
  MaybeDType& narrowest = terms_[x.term].narrowest;
  if (!narrowest || size_of(*x.dtype) < size_of(*narrowest)) narrowest = x.dtype;
}

Term Builder::term_replacing(const Operand& replaced, std::string op) const {
  constexpr size_t kMostSteps = 64;  // each term of a chain has a copy of the list
  Term term{.op = std::move(op), .steps = (*this)[replaced].steps};
  if (term.steps.size() == kMostSteps) term.steps.pop_back();
  if (term.steps.back() != step) term.steps.push_back(step);
  return term;
}

Operand Builder::first_operand(const Operand& x) const {
  Operand first = (*this)[x].operands[0];
  first.dtype = x.dtype;
  return first;
}

Operand Builder::with_first_operand(const Operand& x, const Operand& first) {
  Term term = (*this)[x];
  term.operands[0] = first.seen_as(term.operands[0].shape);

  const Shape own_shape = term.shape;
  return add(std::move(term), own_shape, first.dtype).seen_as(x.shape);
}

}  // namespace mxviz::diff
