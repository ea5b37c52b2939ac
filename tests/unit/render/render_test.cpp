#include "picture/render/render.h"

#include <gtest/gtest.h>

#include "base/diag/mention.h"
#include "layout/scenes.h"
#include "picture/render/page.h"
#include "picture/render/shaped_boxes.h"
#include "picture/render/sheets.h"

namespace mxviz {
namespace {

using enum PictureFormat;
using namespace std::string_literals;

Picture picture(const Scene& scene, PictureFormat format) { return render_picture(scene, builtin_style(), format); }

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
  const Scene shaped{.node_attributes = {{"shape", "oval"}}};
  for (const PictureFormat format : {svg, png, pdf, dot}) EXPECT_FALSE(picture(shaped, format).bytes.empty());
}

TEST(Render, MarkupStaysText) {
  Scene scene = with_text_everywhere(R"(<i>&lt;"\N\)");
  const std::string shown = R"(>&lt;i&gt;&amp;lt;&quot;\N\</text>)";
  const std::string bytes = picture(scene, svg).bytes;
  EXPECT_EQ(occurrences(bytes, "<i>"), 0U);
  EXPECT_EQ(occurrences(bytes, shown), 11U);

  EXPECT_GE(occurrences(render::graphviz_svg(picture(scene, dot).bytes), shown), 8U);

  scene.node_attributes = {{"shape", "record"}};
  EXPECT_EQ(occurrences(picture(scene, svg).bytes, shown), 11U);
}

TEST(Render, GraphvizTakesAnyText) {
  for (const std::string& text : {"]"s, " "s, "\\"s, "{a|b}"s, "\x01\xff\0"s, "&#0;"s, std::string(40'000, 'x')}) {
    Scene scene = with_text_everywhere(text);
    EXPECT_NO_THROW(render::graphviz_svg(picture(scene, dot).bytes));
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
  const Style style = builtin_style();
  const Rect rect = render::Page(scene, style).geometry.boxes[0].rect;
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

TEST(Render, ATypoInANodeAttributeGetsAGuess) {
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

TEST(Render, EachDashCountsTowardsTheLimitOfStrokes) {
  Scene scene = tall_chain(4e6);
  const Style style = builtin_style();
  const auto one_sheet = [&] {
    const render::Page page(scene, style);
    const Rect& bounds = page.bounds;
    return render::cut_into_sheets(page, {{bounds.x, bounds.right()}, {bounds.y, bounds.bottom()}});
  };
  EXPECT_EQ(one_sheet().size(), 1U);
  scene.boxes[1].kind = Box::Kind::absent;
  EXPECT_THROW(one_sheet(), Failure);
}

TEST(Render, APdfOfEndlessPagesIsRefused) { EXPECT_THROW(picture(tall_chain(2e7), pdf), Failure); }

}  // namespace
}  // namespace mxviz
