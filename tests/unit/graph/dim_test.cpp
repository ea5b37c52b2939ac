#include "base/graph/dim.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/diag/finding.h"
#include "base/graph/shape.h"

namespace mxviz {
namespace {

int64_t floor_divide(int64_t a, int64_t b) {
  return static_cast<int64_t>(std::floor(static_cast<double>(a) / static_cast<double>(b)));
}

int64_t value_of(const Dim& dim, int64_t n, int64_t h) {
  if (dim.is_number()) return dim.number();
  const auto [step, left, right] = dim.parts();
  if (step == Dim::Step::name) return dim.str() == "N" ? n : h;
  const int64_t a = value_of(left, n, h);
  const int64_t b = value_of(right, n, h);
  if (step == Dim::Step::add) return a + b;
  if (step == Dim::Step::multiply) return a * b;
  if (step == Dim::Step::floor_divide) return floor_divide(a, b);
  return step == Dim::Step::min ? std::min(a, b) : std::max(a, b);
}

TEST(Dim, ASumOfManyEqualsAddingInTurn) {
  const Dim n = Dim::named("N");
  const Dim h = Dim::named("H");
  EXPECT_EQ(sum({n, 2, h / 2, n * 3, -5}), n * 4 + h / 2 - 3);
  EXPECT_EQ(sum({n, 2, -n}), 2);
  EXPECT_EQ(sum({}), 0);
  EXPECT_TRUE(sum({n, Dim(), 1}).is_unknown());
  EXPECT_THROW(sum({INT64_MAX, n, 1}), Fault);
}

TEST(Dim, EqualSizesHaveOneForm) {
  const Dim n = Dim::named("N");
  const Dim h = Dim::named("H");
  EXPECT_EQ(n * h * 4 / (h * 2), n * 2);
  EXPECT_EQ((h - 2) * (n + 1) * 3 / (h - 2), n * 3 + 3);
  EXPECT_EQ((h + 2 - 3) / 1 + 1, h);
  EXPECT_EQ((((h - 1) / 2 + 1 - 1) / 2 + 1).str(), "(H+3)/4");
  EXPECT_EQ(max(n, 1), n);
  EXPECT_EQ((n * 6) % 3, 0);
}

TEST(Dim, UnknownsSpreadAndAreNeverSurelyEqual) {
  EXPECT_TRUE((Dim() + 1).is_unknown());
  EXPECT_FALSE(surely_equal(Dim(), Dim()));
  EXPECT_FALSE(surely_different(Dim(), 3));
  EXPECT_FALSE(surely_equal(Dim::fresh(1), Dim::fresh(2)));
  EXPECT_EQ((Dim::fresh(1) * 8).str(), "?");
  EXPECT_EQ(Dim::fresh(1) * 8 / Dim::fresh(1), 8);
}

TEST(Dim, ANameIsNotWhatItSpells) {
  EXPECT_NE(Dim::named("N+1"), Dim::named("N") + 1);
  EXPECT_NE(Dim::named("2").key(), Dim(2).key());
}

TEST(Dim, OverflowAndDivisionByZeroAreFaults) {
  EXPECT_THROW(Dim(INT64_MAX) + 1, Fault);
  EXPECT_THROW(Dim::named("N") * INT64_MAX * 2, Fault);
  EXPECT_THROW(Dim(INT64_MIN) / -1, Fault);
  EXPECT_THROW(Dim::named("N") / 0, Fault);
}

TEST(Dim, AFormThatKeepsGrowingBecomesUnknown) {
  Dim size = Dim::named("H");
  for (int i = 0; i < 1000; ++i) size = size / 3 * 2 + 1;
  EXPECT_TRUE(size.is_unknown());
}

TEST(Dim, HalvingOftenIsNoOverflow) {
  Dim size = Dim::named("H");
  for (int i = 0; i < 100; ++i) size = (size + 1) / 2;
  EXPECT_EQ(value_of(size, 1, 1000), 1);
}

using SizeAndValue = std::pair<Dim, int64_t>;

// One of seven operations, on the sizes and on their values.
SizeAndValue combined(int64_t kind, const SizeAndValue& left, const SizeAndValue& right) {
  const auto& [a, x] = left;
  const auto& [b, y] = right;
  if (kind == 0) return {a + b, x + y};
  if (kind == 1) return {a - b, x - y};
  if (kind == 2) return {min(a, b), std::min(x, y)};
  if (kind == 3) return {max(a, b), std::max(x, y)};
  if (kind == 4) return {a * b, x * y};
  if (kind == 5) return {a / b, floor_divide(x, y)};
  return {ceil_divide(a, b), -floor_divide(-x, y)};
}

TEST(Dim, SimplifyingAndComparingAgreeWithArithmetic) {
  std::mt19937 random(1);
  const auto draw = [&](int64_t low, int64_t high) { return low + static_cast<int64_t>(random() % (high - low + 1)); };
  for (int round = 0; round < 1000; ++round) {
    const int64_t n = draw(1, 9);
    const int64_t h = draw(1, 40);
    std::vector<SizeAndValue> pool{{Dim::named("N"), n}, {Dim::named("H"), h}};
    for (const int64_t number : {draw(-4, 8), draw(-4, 8), draw(2, 8)}) pool.emplace_back(number, number);
    for (int step = 0; step < 6; ++step) {
      const auto [a, x] = pool[draw(0, std::ssize(pool) - 1)];
      const auto [b, y] = pool[draw(0, std::ssize(pool) - 1)];
      ASSERT_TRUE(!surely_less(a, b) || x < y) << a.str() << " < " << b.str();
      ASSERT_TRUE(!surely_at_most(a, b) || x <= y) << a.str() << " <= " << b.str();
      const int64_t kind = draw(0, y == 0 || std::abs(x * y) > 10'000 ? 3 : 6);
      pool.push_back(combined(kind, {a, x}, {b, y}));
      ASSERT_EQ(value_of(pool.back().first, n, h), pool.back().second)
          << a.str() << ", " << b.str() << ", step " << kind;
    }
  }
}

TEST(Shape, ChangedCopies) {
  const Shape shape{2, Dim::named("T") + 1, {}, 5};
  EXPECT_EQ(shape.str(), "2×(T+1)×?×5");
  EXPECT_EQ(shape.without(-2).inserted(-1, 7).from(1).str(), "(T+1)×5×7");
  EXPECT_EQ(shape.slice(3, 1), Shape::scalar());
  EXPECT_FALSE(Shape().with(0, 1).has_rank());
  EXPECT_THROW(shape[4], Fault);
  EXPECT_EQ((Shape{0, {}}).elements(), 0);
}

}  // namespace
}  // namespace mxviz
