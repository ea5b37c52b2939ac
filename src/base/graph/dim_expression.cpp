#include "base/graph/dim_expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/diag/finding.h"

namespace mxviz {
namespace {

constexpr size_t kLongestExpression = 1000;

[[noreturn]] void overflow(int64_t a, std::string_view sign, int64_t b) {
  throw Fault("shape", fmt::format("the size {} {} {} does not fit in 64 bits", a, sign, b));
}

bool term_precedes(const DimTerm& a, const DimTerm& b) {
  if (a.factors.size() != b.factors.size()) return a.factors.size() > b.factors.size();
  return std::ranges::lexicographical_compare(a.factors, b.factors, factor_precedes);
}

Polynomial collect_like_terms(Polynomial terms) {
  std::ranges::sort(terms, term_precedes);
  Polynomial collected;
  for (DimTerm& term : terms) {
    if (collected.empty() || term_precedes(collected.back(), term)) {
      collected.push_back(std::move(term));
    } else {
      collected.back().coefficient = checked_sum(collected.back().coefficient, term.coefficient);
    }
  }
  std::erase_if(collected, [](const DimTerm& term) { return term.coefficient == 0; });
  return collected;
}

Interval times(Interval a, Interval b) {
  const auto corner = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({corner(a.low, b.low), corner(a.low, b.high), corner(a.high, b.low), corner(a.high, b.high)});
  return {.low = low, .high = high};
}

void print_term(std::string& text, const DimTerm& term) {
  const bool leads = text.empty();
  std::string digits = std::to_string(term.coefficient);
  if (term.coefficient < 0) digits.erase(0, 1);
  if (term.coefficient < 0 || !leads) text += term.coefficient < 0 ? '-' : '+';
  const bool shows_digits = digits != "1" || term.factors.empty();
  if (shows_digits) text += digits;
  const bool alone = term.factors.size() == 1 && !shows_digits && (!leads || term.coefficient >= 0);
  for (size_t i = 0; i < term.factors.size(); ++i) {
    const DimAtom& atom = *term.factors[i];
    if (shows_digits || i > 0) text += '*';
    text += atom.step == Dim::Step::floor_divide && !alone ? fmt::format("({})", atom.text) : atom.text;
  }
}

}  // namespace

int64_t checked_sum(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_add_overflow(a, b, &result)) overflow(a, "+", b);
  return result;
}

int64_t checked_product(int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result)) overflow(a, "×", b);
  return result;
}

bool factor_precedes(const std::shared_ptr<const DimAtom>& a, const std::shared_ptr<const DimAtom>& b) {
  return a->text < b->text;
}

Polynomial DimExpression::terms_of(const Dim& dim) {
  if (dim.expression_) return dim.expression_->terms;
  return dim.number_ == 0 ? Polynomial{} : Polynomial{{.coefficient = dim.number_}};
}

Interval DimExpression::range_of(const Dim& dim) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (dim.is_unknown()) return {.low = -kInfinity, .high = kInfinity};
  if (dim.expression_) return dim.expression_->range;
  return {.low = static_cast<double>(dim.number_), .high = static_cast<double>(dim.number_)};
}

Dim DimExpression::make(Polynomial terms) {
  DimExpression expression{.terms = collect_like_terms(std::move(terms)), .printable = true, .range = {}};
  if (expression.terms.empty()) return 0;
  if (expression.terms.front().factors.empty()) return expression.terms.front().coefficient;
  for (const DimTerm& term : expression.terms) {
    print_term(expression.text, term);
    if (expression.text.size() > kLongestExpression) return {};
    Interval range = range_of(term.coefficient);
    for (const auto& atom : term.factors) {
      range = times(range, atom->range);
      expression.printable = expression.printable && atom->printable;
    }
    expression.range = {.low = expression.range.low + range.low, .high = expression.range.high + range.high};
  }
  Dim dim(0);
  dim.expression_ = std::make_shared<const DimExpression>(std::move(expression));
  return dim;
}

Dim DimExpression::make(DimAtom atom) {
  return make(Polynomial{{.coefficient = 1, .factors = {std::make_shared<const DimAtom>(std::move(atom))}}});
}

}  // namespace mxviz
