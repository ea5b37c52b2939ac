#include "base/graph/dim.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

#include "base/diag/finding.h"
#include "base/graph/dim_expression.h"

namespace mxviz {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

Polynomial terms_of(const Dim& dim) { return DimExpression::terms_of(dim); }
Interval range_of(const Dim& dim) { return DimExpression::range_of(dim); }
Dim from_term(DimTerm term) { return DimExpression::make(Polynomial{std::move(term)}); }

bool is_word(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_' || c > 127; });
}

std::string operand_text(const Dim& dim) {
  const std::string text = dim.key();
  return is_word(text) ? text : fmt::format("({})", text);
}

Dim step_of(Dim::Step step, const Dim& left, const Dim& right, std::string text, Interval range) {
  return DimExpression::make(DimAtom{.step = step,
                                     .left = left,
                                     .right = right,
                                     .text = std::move(text),
                                     .printable = left.is_printable() && right.is_printable(),
                                     .range = range});
}

Dim quotient_atom(const Dim& a, const Dim& b) {
  const Interval top = range_of(a);
  const Interval bottom = range_of(b);
  Interval range{.low = top.low >= 0 && bottom.low >= 0 ? 0 : -kUnbounded, .high = kUnbounded};
  if (b.is_number()) range = {.low = std::floor(top.low / bottom.low), .high = std::floor(top.high / bottom.low)};
  return step_of(Dim::Step::floor_divide, a, b, fmt::format("{}/{}", operand_text(a), operand_text(b)), range);
}

int64_t floor_quotient(int64_t a, int64_t positive) { return (a / positive) - (a % positive < 0 ? 1 : 0); }

// The greatest common divisor of `start` and the coefficients of the terms that are not constant.
int64_t common_factor(const Polynomial& terms, int64_t start) {
  for (const DimTerm& term : terms) {
    if (term.factors.empty()) continue;
    if (term.coefficient == std::numeric_limits<int64_t>::min()) return 1;
    start = std::gcd(start, term.coefficient);
  }
  return start;
}

Dim divide_each(Polynomial terms, int64_t positive) {
  for (DimTerm& term : terms) term.coefficient = floor_quotient(term.coefficient, positive);
  return DimExpression::make(std::move(terms));
}

// Takes out what divides evenly and merges nested quotients, so that a chain of strided layers stays one quotient.
Dim divide_by_number(const Dim& a, int64_t positive) {
  Polynomial whole;
  Polynomial rest;
  for (DimTerm& term : terms_of(a)) {
    const int64_t remainder = term.coefficient % positive;
    if (term.factors.empty()) rest.push_back({.coefficient = remainder < 0 ? remainder + positive : remainder});
    (term.factors.empty() || remainder == 0 ? whole : rest).push_back(std::move(term));
  }
  Dim outside = divide_each(std::move(whole), positive);
  const int64_t common = common_factor(rest, positive);
  const Dim inside = divide_each(std::move(rest), common);
  positive /= common;
  if (!inside.is_symbolic()) return inside.is_number() ? outside : Dim();
  for (const DimTerm& term : terms_of(inside)) {
    if (term.coefficient != 1 || term.factors.size() != 1) continue;
    const DimAtom& atom = *term.factors.front();
    if (atom.step != Dim::Step::floor_divide || !atom.right.is_number()) continue;
    if (atom.right.number() > INT32_MAX / positive) continue;  // merging must not be what overflows
    return outside + (atom.left + atom.right * (inside - from_term(term))) / (atom.right * positive);
  }
  return outside + quotient_atom(inside, positive);
}

// Long division of polynomials; none unless it leaves nothing over.
std::optional<Dim> divide_exactly(Dim rest, const Dim& divisor) {
  constexpr int kMostSteps = 256;
  const DimTerm lead = terms_of(divisor).front();
  Dim quotient = 0;
  for (int step = 0; step < kMostSteps && rest.is_symbolic(); ++step) {
    const DimTerm top = terms_of(rest).front();
    if (!std::ranges::includes(top.factors, lead.factors, factor_precedes)) return std::nullopt;
    const Dim ratio = Dim(top.coefficient) / lead.coefficient;
    if (ratio * lead.coefficient != top.coefficient) return std::nullopt;
    DimTerm part{.coefficient = ratio.number()};
    std::ranges::set_difference(top.factors, lead.factors, std::back_inserter(part.factors), factor_precedes);
    const Dim share = from_term(std::move(part));
    quotient = quotient + share;
    rest = rest - share * divisor;
  }
  return rest == 0 ? std::optional(quotient) : std::nullopt;
}

Dim divide_by_symbolic(const Dim& a, const Dim& b) {
  const Polynomial terms = terms_of(b);
  int64_t common = common_factor(terms, 0);
  if (terms.back().coefficient % common != 0) common = 1;
  const std::optional<Dim> exact = divide_exactly(a, divide_each(terms, common));
  return exact ? *exact / common : quotient_atom(a, b);
}

Dim extreme(Dim::Step step, Dim a, Dim b) {
  if (a.is_unknown() || b.is_unknown()) return {};
  const bool least = step == Dim::Step::min;
  if (surely_at_most(a, b)) return least ? a : b;
  if (surely_at_most(b, a)) return least ? b : a;
  if (b.key() < a.key()) std::swap(a, b);
  for (const auto& [nested, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (!nested.is_symbolic()) continue;
    const Dim::Parts parts = nested.parts();
    const bool is_extreme = parts.step == Dim::Step::min || parts.step == Dim::Step::max;
    if (is_extreme && (parts.left == other || parts.right == other)) return parts.step == step ? nested : other;
  }
  const auto pick = [least](double x, double y) { return least ? std::min(x, y) : std::max(x, y); };
  return step_of(step, a, b, fmt::format("{}({},{})", least ? "min" : "max", a.key(), b.key()),
                 {.low = pick(range_of(a).low, range_of(b).low), .high = pick(range_of(a).high, range_of(b).high)});
}

// The range of a - b. Unlike the subtraction itself, it cannot overflow.
Interval range_of_difference(const Dim& a, const Dim& b) {
  if (a.is_symbolic() && b.is_symbolic()) return range_of(a - b);
  return {.low = range_of(a).low - range_of(b).high, .high = range_of(a).high - range_of(b).low};
}

}  // namespace

Dim Dim::named(std::string name) {
  // Braces keep a name such as "2" or "a+b" from being taken for what it spells.
  if (name.empty() || !is_word(name) || std::isdigit(static_cast<unsigned char>(name.front()))) {
    name = fmt::format("{{{}}}", name);
  }
  return DimExpression::make(
      DimAtom{.step = Step::name, .text = std::move(name), .printable = true, .range = {.low = 1, .high = kUnbounded}});
}

Dim Dim::fresh(uint64_t id) {
  return DimExpression::make(DimAtom{
      .step = Step::name, .text = fmt::format("?{}", id), .printable = false, .range = {.low = 0, .high = kUnbounded}});
}

bool Dim::is_printable() const { return known_ && (!expression_ || expression_->printable); }

int64_t Dim::number() const {
  if (!is_number()) throw Fault("unknown-size", fmt::format("the size {} has to be a number here", str()));
  return number_;
}

std::string Dim::str() const { return is_printable() ? key() : "?"; }

std::string Dim::key() const {
  if (expression_) return expression_->text;
  return known_ ? std::to_string(number_) : "?";
}

size_t Dim::hash() const {
  return expression_ ? std::hash<std::string>{}(expression_->text) : std::hash<int64_t>{}(known_ ? number_ : -1);
}

bool Dim::operator==(const Dim& other) const {
  if (expression_ == other.expression_) return known_ == other.known_ && number_ == other.number_;
  return expression_ && other.expression_ && expression_->text == other.expression_->text;
}

Dim::Parts Dim::parts() const {
  if (!expression_) return {.step = Step::name};
  const Polynomial& terms = expression_->terms;
  const DimTerm& first = terms.front();
  if (terms.size() > 1) {
    return {.step = Step::add,
            .left = DimExpression::make(Polynomial(terms.begin(), terms.end() - 1)),
            .right = from_term(terms.back())};
  }
  if (first.coefficient != 1) {
    return {.step = Step::multiply,
            .left = from_term({.coefficient = 1, .factors = first.factors}),
            .right = first.coefficient};
  }
  if (first.factors.size() > 1) {
    return {.step = Step::multiply,
            .left = from_term({.coefficient = 1, .factors = {first.factors.begin(), first.factors.end() - 1}}),
            .right = from_term({.coefficient = 1, .factors = {first.factors.back()}})};
  }
  const DimAtom& atom = *first.factors.front();
  return {.step = atom.step, .left = atom.left, .right = atom.right};
}

Dim operator+(const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return {};
  if (a.is_number() && b.is_number()) return checked_sum(a.number(), b.number());
  if (a == 0 || b == 0) return a == 0 ? b : a;
  Polynomial terms = terms_of(a);
  std::ranges::move(terms_of(b), std::back_inserter(terms));
  return DimExpression::make(std::move(terms));
}

Dim operator-(const Dim& a) { return a * -1; }

Dim operator-(const Dim& a, const Dim& b) { return a + -b; }

Dim operator*(const Dim& a, const Dim& b) {
  if (a.is_unknown() || b.is_unknown()) return {};
  if (a.is_number() && b.is_number()) return checked_product(a.number(), b.number());
  if (a == 1 || b == 1) return a == 1 ? b : a;
  const Polynomial right_terms = terms_of(b);
  Polynomial terms;
  for (const DimTerm& left : terms_of(a)) {
    for (const DimTerm& right : right_terms) {
      DimTerm& term = terms.emplace_back();
      term.coefficient = checked_product(left.coefficient, right.coefficient);
      std::ranges::merge(left.factors, right.factors, std::back_inserter(term.factors), factor_precedes);
    }
  }
  return DimExpression::make(std::move(terms));
}

Dim operator/(const Dim& a, const Dim& b) {
  if (b == 0) throw Fault("shape", fmt::format("the size {} is divided by 0", a.str()));
  if (a.is_unknown() || b.is_unknown()) return {};
  if (b.is_symbolic()) return divide_by_symbolic(a, b);
  if (b.number() < 0) return -a / -b;
  if (a.is_number()) return floor_quotient(a.number(), b.number());
  return b == 1 ? a : divide_by_number(a, b.number());
}

Dim operator%(const Dim& a, const Dim& b) { return a - a / b * b; }

Dim ceil_divide(const Dim& a, const Dim& b) {
  if (a.is_symbolic() && surely_less(0, b)) return (a + b - 1) / b;
  return -(-a / b);
}

Dim min(const Dim& a, const Dim& b) { return extreme(Dim::Step::min, a, b); }

Dim max(const Dim& a, const Dim& b) { return extreme(Dim::Step::max, a, b); }

Dim sum(const Dims& dims) {
  int64_t constant = 0;
  for (const Dim& dim : dims) {
    if (dim.is_number()) constant = checked_sum(constant, dim.number());
  }
  if (std::ranges::any_of(dims, &Dim::is_unknown)) return {};

  Polynomial terms = terms_of(constant);
  for (const Dim& dim : dims) {
    if (dim.is_symbolic()) std::ranges::move(terms_of(dim), std::back_inserter(terms));
  }
  return DimExpression::make(std::move(terms));
}

Dim product(const Dims& dims) { return std::accumulate(dims.begin(), dims.end(), Dim(1), std::multiplies{}); }

bool surely_equal(const Dim& a, const Dim& b) { return !a.is_unknown() && a == b; }

bool surely_different(const Dim& a, const Dim& b) { return surely_less(a, b) || surely_less(b, a); }

bool surely_less(const Dim& a, const Dim& b) {
  return a.is_number() && b.is_number() ? a.number() < b.number() : range_of_difference(a, b).high < 0;
}

bool surely_at_most(const Dim& a, const Dim& b) {
  return a.is_number() && b.is_number() ? a.number() <= b.number() : range_of_difference(a, b).high <= 0;
}

}  // namespace mxviz
