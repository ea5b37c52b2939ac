#include "picture/layout/text.h"

#include <gtest/gtest.h>

namespace mxviz {
namespace {

using namespace std::string_literals;

TEST(Text, WhatCannotBeShownBecomesAnEscape) {
  EXPECT_EQ(printable("a\0\n\x7f"s), R"(a\x00\n\x7f)");
  EXPECT_EQ(printable("a\nb", true), "a\nb");
  EXPECT_EQ(printable("卷积 ×é😀"), "卷积 ×é😀");
  EXPECT_EQ(printable("\xe5\x8d"), R"(\xe5\x8d)");                          // cut short
  EXPECT_EQ(printable("\xc0\x80\xed\xa0\x80"), R"(\xc0\x80\xed\xa0\x80)");  // overlong, and a surrogate
  EXPECT_EQ(printable("\xef\xbf\xbf"), R"(\u{ffff})");                      // not allowed in XML
  EXPECT_EQ(printable("a\xe2\x80\x8f"), R"(a\u{200f})");                    // a right-to-left mark
}

TEST(Text, ALongNameLosesItsMiddle) {
  const layout::Font font{10};
  EXPECT_EQ(layout::fitted("0123456789", font, 57), "0123456789");
  EXPECT_EQ(layout::fitted("0123456789", font, 45), "01…6789");
  EXPECT_EQ(layout::fitted("一二三四五六七八九十", font, 45), "一…九十");
  std::string accents = "e";
  for (int count = 0; count < 10'000; ++count) accents += "\xcc\x81";
  EXPECT_LT(layout::fitted(accents, font, 45).size(), 100U);
}

TEST(Text, WrapsAtSpacesAndShortensTheLastLine) {
  using Lines = std::vector<std::string>;
  EXPECT_EQ(layout::wrapped("111 222 333", {10}, 40, 3), (Lines{"111 222", "333"}));
  EXPECT_EQ(layout::wrapped("111 222 333 444 555", {10}, 40, 2), (Lines{"111 222", "33…555"}));
  EXPECT_EQ(layout::wrapped("一二三四五 11", {10}, 40, 3), (Lines{"一二三", "四五 11"}));
}

}  // namespace
}  // namespace mxviz
