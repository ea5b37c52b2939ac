#include "ops/arithmetic/sliding_window.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/diag/finding.h"

namespace mxviz {
namespace {

std::vector<SlidingWindow> small_windows() {
  std::vector<SlidingWindow> windows;
  for (const int64_t kernel : {1, 2, 3, 5}) {
    for (const int64_t stride : {1, 2, 3}) {
      for (const int64_t dilation : {1, 2}) {
        for (const Padding padding : {Padding{0, 0}, Padding{1, 1}, Padding{0, 2}}) {
          windows.push_back({kernel, stride, dilation, padding});
        }
      }
    }
  }
  return windows;
}

// Slides the window one stride at a time, for as long as its last element is in the input or the padding.
int64_t count_positions(const SlidingWindow& window, int64_t length) {
  int64_t last = -window.padding.before;
  for (int64_t element = 1; element < window.kernel.number(); ++element) last += window.dilation;

  int64_t count = 0;
  for (; last < length + window.padding.after; last += window.stride) ++count;
  return count;
}

TEST(SlidingWindow, GivesTheSizesOfTheExampleInItsHeader) {
  const SlidingWindow window{.kernel = 3, .stride = 2, .dilation = 2, .padding = {1, 1}};
  EXPECT_EQ(window.extent().number(), 5);
  EXPECT_EQ(window.padded(6).number(), 8);
  EXPECT_EQ(window.travel(6).number(), 3);
  EXPECT_EQ(window.positions(6).number(), 2);
  EXPECT_EQ(window.positions_rounded_up(6).number(), 3);
  EXPECT_EQ(window.start(0).number(), -1);
  EXPECT_EQ(window.start(1).number(), 1);
  EXPECT_EQ(window.span(2).number(), 7);
  EXPECT_EQ(window.shortest_input(2).number(), 5);
  EXPECT_EQ(window.overhang(6, 2).number(), 0);
  EXPECT_EQ(window.overhang(6, 3).number(), 2);
}

TEST(SlidingWindow, PositionsAgreeWithSlidingStepByStep) {
  for (const SlidingWindow& window : small_windows()) {
    for (int64_t length = 9; length < 16; ++length) {
      EXPECT_EQ(window.positions(length).number(), count_positions(window, length));
    }
  }
}

TEST(SlidingWindow, NoShorterInputGivesAsManyPositionsAsTheShortest) {
  for (const SlidingWindow& window : small_windows()) {
    const int64_t length = window.shortest_input(4).number();
    EXPECT_EQ(count_positions(window, length), 4);
    EXPECT_EQ(count_positions(window, length - 1), 3);
    EXPECT_EQ(window.positions_rounded_up(length).number(), 4);
    EXPECT_EQ(window.positions_rounded_up(length + 1).number(), 5);
  }
}

TEST(SlidingWindow, AWindowThatDoesNotFitHasNegativeTravel) {
  EXPECT_EQ(SlidingWindow{.kernel = 5}.travel(3).number(), -2);
}

TEST(SlidingWindow, SizesMayBeNamedOrUnknown) {
  const Dim height = Dim::named("H");
  const SlidingWindow keeps_size{.kernel = 3, .padding = {1, 1}};
  EXPECT_EQ(keeps_size.positions(height), height);
  EXPECT_TRUE(keeps_size.positions(Dim()).is_unknown());

  const SlidingWindow doubles_size{.kernel = 4, .stride = 2, .padding = {1, 1}};
  EXPECT_EQ(doubles_size.shortest_input(height), height * 2);
}

TEST(SlidingWindow, OverflowIsAFault) {
  const SlidingWindow dilated{.kernel = 3, .dilation = INT64_MAX};
  EXPECT_THROW(dilated.extent(), Fault);

  const SlidingWindow padded{.padding = {INT64_MAX, INT64_MAX}};
  EXPECT_THROW(padded.positions(1), Fault);
}

TEST(Padding, TheChosenSideGetsTheOddElement) {
  const Padding lower = Padding::split(3, Padding::Side::before);
  EXPECT_EQ(lower.before, 2);
  EXPECT_EQ(lower.after, 1);

  const Padding upper = Padding::split(3, Padding::Side::after);
  EXPECT_EQ(upper.before, 1);
  EXPECT_EQ(upper.after, 2);
}

}  // namespace
}  // namespace mxviz
