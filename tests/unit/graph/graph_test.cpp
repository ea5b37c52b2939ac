#include "base/graph/graph.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

namespace mxviz {
namespace {

double stored_as(DType dtype, double value) { return Array::of_numbers(dtype, {}, {&value, 1}).number(0); }

TEST(Array, ReleasesEachPieceAfterItIsRead) {
  constexpr int64_t kCount = 2'500'000;
  const std::vector<int64_t> values(kCount);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  const std::byte* read_until = bytes.data();
  const std::byte* released_until = bytes.data();
  const auto release = [&](std::span<const std::byte> part) { released_until = part.data() + part.size(); };

  size_t pieces = 0;
  Array(DType::int64, {2, kCount / 2}, bytes, nullptr, release).for_each_piece([&](const Array& piece) {
    EXPECT_EQ(piece.bytes().data(), read_until);
    EXPECT_EQ(released_until, read_until);
    read_until += piece.byte_size();
    ++pieces;
  });

  EXPECT_GT(pieces, 1);
  EXPECT_EQ(read_until, bytes.data() + bytes.size());
  EXPECT_EQ(released_until, read_until);
}

TEST(Array, KeepsNoBytesThatWereMadeForOneReading) {
  int makings = 0;
  const Array array = Array::deferred(DType::uint8, {3}, [&] {
    ++makings;
    return Array::Bytes(3);
  });
  for (int reading = 0; reading < 2; ++reading) array.for_each_piece([](const Array&) {});
  EXPECT_EQ(makings, 2);
}

TEST(Array, APartLiesWithinTheWhole) {
  const Array whole = Array::of_integers(DType::int32, {2, 3}, Ints{1, 2, 3, 4, 5, 6});
  EXPECT_EQ(whole.part(4, {2}).integers(), (Ints{5, 6}));
  EXPECT_THROW(whole.part(5, {2}), Fault);
}

TEST(Array, EveryHalfFloatSurvivesARoundTrip) {
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    std::vector<uint16_t> patterns(1 << 16);
    std::iota(patterns.begin(), patterns.end(), uint16_t{0});
    const Array all(dtype, {1 << 16}, std::as_bytes(std::span(patterns)), nullptr);
    const std::vector<double> values = all.numbers();
    const Array again = Array::of_numbers(dtype, all.dims(), values);
    for (size_t i = 0; i < values.size(); ++i) {
      if (std::isnan(values[i])) continue;
      ASSERT_EQ(std::memcmp(&again.bytes()[2 * i], &patterns[i], 2), 0) << values[i];
    }
  }
}

TEST(Array, ConversionRoundsToEvenAndSaturates) {
  EXPECT_EQ(stored_as(DType::float16, 2049), 2048);
  EXPECT_EQ(stored_as(DType::float16, 2051), 2052);
  EXPECT_EQ(stored_as(DType::float16, 65519), 65504);
  EXPECT_TRUE(std::isinf(stored_as(DType::float16, 65520)));
  EXPECT_EQ(stored_as(DType::float16, 6e-8), std::ldexp(1, -24));
  EXPECT_TRUE(std::isnan(stored_as(DType::bfloat16, NAN)));
  EXPECT_EQ(stored_as(DType::int8, -2.9), -2);
  EXPECT_EQ(stored_as(DType::int8, 1e9), 127);
  EXPECT_EQ(stored_as(DType::boolean, 0.25), 1);
}

TEST(Array, RefusesBytesThatDoNotFit) {
  EXPECT_THROW(Array(DType::float32, {3}, Array::Bytes(8)), Fault);
  EXPECT_THROW(Array(DType::float32, {INT64_MAX, 2}, Array::Bytes()), Fault);
  EXPECT_THROW(Array(DType::uint8, {2}, Array::Bytes(2)).number(2), Fault);
}

TEST(Array, DeferredBytesAreMadeOnceAndOnlyWhenRead) {
  int made = 0;
  const Array array = Array::deferred(DType::uint8, {2, 2}, [&] { return Array::Bytes(4, std::byte(++made)); });
  const Array flat = array.reshaped({4});
  EXPECT_EQ(made, 0);
  EXPECT_EQ(array.integer(0) + flat.integer(3), 2);
}

TEST(Attributes, FloatsPrintAtTheirShortest) {
  EXPECT_EQ(shortest_text(static_cast<double>(2e-05F)), "2e-05");
  EXPECT_EQ(to_text(std::vector<double>{0.1, 16777216}), "[0.1, 16777216]");
}

TEST(Graph, ACutListsWhatItNeedsInMxnetsOrder) {
  Graph graph;
  const NodeId a = graph.add(Node::variable("a"));
  const NodeId b = graph.add(Node::variable("b"));
  const NodeId split = graph.add({.name = "split", .op = "split", .inputs = {{a}}, .outputs = {{"s0"}, {"s1"}}});
  graph.add({.name = "unused", .op = "relu", .inputs = {{split, 0}}, .outputs = {{"u"}}});
  const NodeId sum = graph.add({.name = "sum", .op = "add", .inputs = {{b}, {split, 1}}, .outputs = {{"sum"}}});

  std::vector<NodeId> kept;
  const Graph part = graph.cut(std::vector<TensorRef>{{sum}}, &kept);
  EXPECT_EQ(kept, (std::vector{b, a, split, sum}));
  EXPECT_EQ(part.name_of(part[3].inputs[1]), "s1");
  ASSERT_EQ(graph.uses(split).size(), 2);
  EXPECT_EQ(graph.uses(split).back().output, 1);
  EXPECT_EQ(graph.uses(split).back().input, 1);
}

}  // namespace
}  // namespace mxviz
