#include <fmt/format.h>
#include <gtest/gtest.h>

#include "diag/locate.h"
#include "diag/nearest.h"
#include "diag/shell.h"

namespace mxviz {
namespace {

std::string marked_at(std::string_view text, const std::string& pointer) {
  Findings findings{{.place = {.pointer = pointer}}};
  locate(findings, text, "f");
  const Excerpt& excerpt = findings[0].place.excerpt.value();
  return fmt::format("{}:{} {}", excerpt.line, excerpt.column,
                     excerpt.text.substr(excerpt.mark_begin, excerpt.mark_end - excerpt.mark_begin));
}

TEST(Locate, FindsValuesWhateverTheLayout) {
  const std::string text =
      "\xEF\xBB\xBF{\"x\": \"]\\\"{\",\r\n\"nodes\": [{}, {\"name\": \"a\",\r\n \"inputs\": [[0,1], [7, 2]]}]}";
  EXPECT_EQ(marked_at(text, "/x"), R"(1:7 "]\"{")");
  EXPECT_EQ(marked_at(text, "/nodes/1/inputs/1"), "3:20 [7, 2]");
  EXPECT_EQ(marked_at(text, "/nodes/1"), R"(2:24 "a")");
  EXPECT_EQ(marked_at(text, "/nodes/1/attrs/absent"), R"(2:24 "a")");
}

TEST(Locate, CutsALongLineBetweenCharacters) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += "層";
  const Excerpt excerpt = excerpt_at(text, 150, 153, "f");
  EXPECT_LT(excerpt.text.size(), 100);
  EXPECT_TRUE(excerpt.text.starts_with("層") && excerpt.text.ends_with("層"));
}

TEST(Nearest, TakesSlipsButNotOtherWords) {
  const std::vector<std::string> names{"kernel", "stride", "pad"};
  EXPECT_EQ(nearest_name("strides", names), "stride");
  EXPECT_EQ(nearest_name("KERNLE", names), "kernel");
  EXPECT_EQ(nearest_name("dilate", names), std::nullopt);
}

TEST(Shell, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(shell_quoted("data=1,3"), "data=1,3");
  EXPECT_EQ(shell_quoted("it's $x"), R"('it'\''s $x')");
}

}  // namespace
}  // namespace mxviz
