// The normal form behind a symbolic Dim: a polynomial with whole coefficients. Private to this module.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/graph/dim.h"

namespace mxviz {

// What a size can be, whatever the names stand for. The ends may be infinite.
struct Interval {
  double low, high;
};

// What no sum or product expresses: a name, a quotient, a minimum or a maximum.
struct DimAtom {
  Dim::Step step;
  Dim left, right;
  std::string text;  // identifies and orders atoms
  bool printable;
  Interval range;
};
using DimFactors = std::vector<std::shared_ptr<const DimAtom>>;  // sorted by text

struct DimTerm {
  int64_t coefficient;
  DimFactors factors;  // empty in the constant term
};
using Polynomial = std::vector<DimTerm>;  // highest degree first, with no two terms alike and no zero

struct DimExpression {
  Polynomial terms;
  std::string text;
  bool printable;
  Interval range;

  static Polynomial terms_of(const Dim& dim);  // of a number or a symbolic size
  static Interval range_of(const Dim& dim);
  // Unknown when the form has grown too large to be of use, which also bounds the cost of every step.
  static Dim make(Polynomial terms);
  static Dim make(DimAtom atom);
};

int64_t checked_sum(int64_t a, int64_t b);
int64_t checked_product(int64_t a, int64_t b);
bool factor_precedes(const std::shared_ptr<const DimAtom>& a, const std::shared_ptr<const DimAtom>& b);

}  // namespace mxviz
