#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mxviz {

struct DimExpression;

// A size: unknown, a number, or an expression over names (`N*T`, `(H-1)/2+1`). Expressions are kept in a normal form,
// so equal sizes reached by different routes usually compare equal. Arithmetic with an unknown gives an unknown;
// overflow and division by zero throw Fault. Names are taken to stand for sizes of at least 1.
class Dim {
 public:
  Dim() = default;  // unknown
  Dim(int64_t number) : number_(number), known_(true) {}
  static Dim named(std::string name);
  // A size that has an identity but no name to show. It prints as `?`, and so does whatever is made from it.
  static Dim fresh(uint64_t id);

  bool is_unknown() const { return !known_; }
  bool is_number() const { return known_ && !expression_; }
  bool is_symbolic() const { return expression_ != nullptr; }
  bool is_printable() const;  // a number, or made of real names only
  int64_t number() const;     // throws Fault unless is_number()
  std::optional<int64_t> maybe_number() const { return is_number() ? std::optional(number_) : std::nullopt; }
  std::string str() const;
  std::string key() const;  // like str(), but tells fresh sizes apart
  size_t hash() const;

  // The same form; two unknowns have it too. To ask about sizes, use surely_equal and the like.
  bool operator==(const Dim& other) const;

  // The outermost step of a symbolic size, for code that computes it at run time.
  enum class Step : uint8_t { name, add, multiply, floor_divide, min, max };
  struct Parts;
  Parts parts() const;

 private:
  friend struct DimExpression;

  std::shared_ptr<const DimExpression> expression_;
  int64_t number_ = 0;
  bool known_ = false;
};
using Dims = std::vector<Dim>;

struct Dim::Parts {
  Step step;
  Dim left, right;  // unknown for Step::name
};

Dim operator+(const Dim& a, const Dim& b);
Dim operator-(const Dim& a, const Dim& b);
Dim operator-(const Dim& a);
Dim operator*(const Dim& a, const Dim& b);
Dim operator/(const Dim& a, const Dim& b);  // rounds down
Dim operator%(const Dim& a, const Dim& b);  // has the sign of b
Dim ceil_divide(const Dim& a, const Dim& b);
Dim min(const Dim& a, const Dim& b);
Dim max(const Dim& a, const Dim& b);
Dim sum(const Dims& dims);  // for many sizes, much cheaper than + on each in turn
Dim product(const Dims& dims);

// True only when it holds whatever the names stand for; never for an unknown.
bool surely_equal(const Dim& a, const Dim& b);
bool surely_different(const Dim& a, const Dim& b);
bool surely_less(const Dim& a, const Dim& b);
bool surely_at_most(const Dim& a, const Dim& b);

}  // namespace mxviz

template <>
struct std::hash<mxviz::Dim> {
  size_t operator()(const mxviz::Dim& dim) const { return dim.hash(); }
};
