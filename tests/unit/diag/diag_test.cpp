#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/diag/locate.h"
#include "base/diag/mention.h"
#include "base/diag/nearest.h"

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

std::string in_brackets(const std::string& text) {
  return replace_mentions(
      text, [](const Mention& found) { return "[" + found.option + "|" + found.value.value_or("none") + "]"; });
}

TEST(Mention, CarriesAnyValue) {
  EXPECT_EQ(in_brackets("add " + mention(option::heads) + " or " + mention(option::heads, "")),
            "add [heads|none] or [heads|]");
  const std::string nested = "a 1 " + mention(option::epoch, "2");
  EXPECT_EQ(in_brackets(mention(option::heads, nested) + "3"), "[heads|" + nested + "]3");
}

TEST(Mention, LeavesARecordThatIsCutShort) {
  const std::string whole = mention(option::heads, "fc1");
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_EQ(in_brackets(whole.substr(0, size)), whole.substr(0, size));
}

}  // namespace
}  // namespace mxviz
