#include "picture/layout/render.h"

#include <gtest/gtest.h>

#include "base/diag/mention.h"
#include "layout/scenes.h"
#include "picture/layout/graphviz.h"
#include "picture/layout/text.h"

namespace mxviz {
namespace {

using enum PictureFormat;
using namespace std::string_literals;

Picture picture(const Scene& scene, PictureFormat format) { return render(scene, builtin_style(), format); }

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

Size png_size(std::string_view bytes) {
  const auto number = [&](size_t at) {
    uint32_t value = 0;
    for (const unsigned char byte : bytes.substr(at, 4)) value = value << 8 | byte;
    return static_cast<double>(value);
  };
  return {number(16), number(20)};
}

Scene tall_chain(double height) {
  Scene scene = chain(3);
  scene.legend = false;
  scene.boxes[1].size = Size{60, height};
  return scene;
}

Scene with_text_everywhere(const std::string& text) {
  Scene scene = chain(2);
  scene.boxes[0] = {.title = text,
                    .name = text,
                    .detail = text,
                    .notes = {text},
                    .message = text,
                    .tooltip = text,
                    .badge = text,
                    .group = 0};
  scene.edges[0] = {.from = 0, .to = 1, .name = text, .port = text, .label = text};
  scene.groups.push_back({.title = text, .detail = text, .tooltip = text});
  scene.title = text;
  scene.remarks.push_back({text});
  return scene;
}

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

TEST(Render, SvgHasAFigureForEachBoxAndEdge) {
  const Scene scene = random_scene(10);
  const std::string bytes = picture(scene, svg).bytes;
  EXPECT_EQ(occurrences(bytes, R"(class="node")"), scene.boxes.size());
  EXPECT_EQ(occurrences(bytes, R"(class="edge")"), scene.edges.size());
}

TEST(Render, TheSameSceneGivesTheSameBytes) {
  const Scene scene = chain(3);
  for (const PictureFormat format : {svg, png, pdf, dot})
    EXPECT_EQ(picture(scene, format).bytes, picture(scene, format).bytes);
  EXPECT_EQ(occurrences(picture(scene, pdf).bytes, "/CreationDate (D:20"), 0U);
}

TEST(Render, AnEmptySceneIsStillAPicture) {
  for (const PictureFormat format : {svg, png, pdf, dot}) EXPECT_FALSE(picture({}, format).bytes.empty());
}

TEST(Render, MarkupStaysText) {
  Scene scene = with_text_everywhere(R"(<i>&lt;"\N\)");
  const std::string shown = R"(>&lt;i&gt;&amp;lt;&quot;\N\</text>)";
  const std::string bytes = picture(scene, svg).bytes;
  EXPECT_EQ(occurrences(bytes, "<i>"), 0U);
  EXPECT_EQ(occurrences(bytes, shown), 11U);

  const auto graph = layout::parse_dot(picture(scene, dot).bytes);
  const layout::GraphvizLayout placed(graph.get(), layout::GraphvizLayout::Engine::placed);
  EXPECT_GE(occurrences(placed.render("svg"), shown), 8U);

  scene.node_attributes = {{"shape", "record"}};
  EXPECT_EQ(occurrences(picture(scene, svg).bytes, shown), 11U);
}

TEST(Render, GraphvizTakesAnyText) {
  for (const std::string& text : {"]"s, " "s, "\\"s, "{a|b}"s, "\x01\xff\0"s, "&#0;"s, std::string(40'000, 'x')}) {
    Scene scene = with_text_everywhere(text);
    EXPECT_NO_THROW(layout::parse_dot(picture(scene, dot).bytes));
    scene.node_attributes = {{"shape", "oval"}};
    const Findings findings = picture(scene, pdf).findings;
    EXPECT_TRUE(findings.empty()) << findings.front().message;
  }
}

TEST(Render, NodeAttributesShapeAndSizeTheBoxes) {
  Scene scene = chain(3);
  scene.node_attributes = {{"shape", "oval"}, {"fillcolor", "#123456"}};
  EXPECT_EQ(occurrences(picture(scene, svg).bytes, R"(<ellipse fill="#123456")"), 3U);
  scene.node_attributes = {{"fixedsize", "true"}, {"width", "3"}, {"height", "1"}};
  const Rect rect = lay_out(scene, builtin_style()).boxes[0].rect;
  EXPECT_EQ(std::pair(rect.width, rect.height), std::pair(216.0, 72.0));
}

TEST(Render, NodeAttributesCanUseTheNameOfTheBox) {
  Scene scene = chain(2);
  scene.node_attributes = {{"href", R"(layers/\N.html)"}};
  EXPECT_EQ(occurrences(picture(scene, svg).bytes, "layers/conv1.html"), 1U);
}

TEST(Render, GraphvizWarnsOnceOfAnUnknownShape) {
  Scene scene = chain(3);
  scene.node_attributes = {{"shape", "blob"}};
  const Findings findings = picture(scene, svg).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(occurrences(findings[0].message, "blob"), 1U);
}

TEST(Render, ASlipInANodeAttributeGetsAGuess) {
  EXPECT_EQ(parse_node_attribute("href=a=b").value, "a=b");
  EXPECT_THROW(parse_node_attribute("shape"), Failure);
  try {
    parse_node_attribute("shpae=oval");
    ADD_FAILURE();
  } catch (const Failure& failure) {
    EXPECT_EQ(failure.findings[0].help, "did you mean: " + mention(option::node_attributes, "shape=oval"));
  }
}

TEST(Render, ValuesThatWouldCrashGraphvizAreRefused) {
  for (const std::string& text :
       {"sides=2000000000"s, "peripheries=101"s, "fillcolor=red;x"s, "fillcolor=a&b"s, "fillcolor=:"s,
        "shape=" + std::string(2000, 'x'), "shape=" + std::string(400, '"')}) {
    EXPECT_THROW(parse_node_attribute(text), Failure) << text;
  }
  EXPECT_EQ(parse_node_attribute("fillcolor=red;0.3:blue").value, "red;0.3:blue");
}

TEST(Render, APngNeverShrinksWithoutAWord) {
  const Picture sharp = picture(tall_chain(1000), png);
  EXPECT_GT(png_size(sharp.bytes).height, 2000);
  EXPECT_TRUE(sharp.findings.empty());

  const Picture shrunk = picture(tall_chain(40'000), png);
  EXPECT_NEAR(png_size(shrunk.bytes).height, 32'000, 700);
  ASSERT_EQ(shrunk.findings.size(), 1U);
  EXPECT_EQ(shrunk.findings[0].severity, Severity::warning);

  EXPECT_THROW(picture(tall_chain(100'000), png), Failure);
}

TEST(Render, OnlyALongPdfHasPages) {
  EXPECT_TRUE(picture(chain(30), pdf).findings.empty());
  const Findings findings = picture(chain(100), pdf).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].message, "the picture is split into 6 pages");
}

TEST(Render, APdfOfEndlessPagesIsRefused) { EXPECT_THROW(picture(tall_chain(2e7), pdf), Failure); }

}  // namespace
}  // namespace mxviz
