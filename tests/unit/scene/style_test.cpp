#include "picture/scene/style.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

namespace mxviz {
namespace {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;

Vector times(const Matrix& matrix, const Vector& vector) {
  Vector product{};
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 3; ++column) product[row] += matrix[row][column] * vector[column];
  }
  return product;
}

// CIELAB, after a change to linear RGB that stands for a kind of colour vision.
Vector seen_as(const Colour& colour, const Matrix& vision) {
  Vector rgb{};
  for (size_t channel = 0; channel < 3; ++channel) {
    const double value = std::stoi(colour.substr(1 + 2 * channel, 2), nullptr, 16) / 255.0;
    rgb[channel] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  }
  rgb = times(vision, rgb);
  for (double& value : rgb) value = std::clamp(value, 0.0, 1.0);
  // NOLINTNEXTLINE(modernize-use-std-numbers): a coefficient that happens to be near log10(e)
  Vector xyz = times({{{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}}}, rgb);
  for (double& value : xyz) value = value > 0.008856 ? std::cbrt(value) : 7.787 * value + 16.0 / 116;
  return {116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

// Normal vision, then Machado, Oliveira and Fernandes's protanopia, deuteranopia and tritanopia.
constexpr std::array<Matrix, 4> kVisions{{
    {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
    {{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}},
    {{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}},
    {{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}},
}};

Findings mistakes_in(std::string_view text) {
  try {
    parse_style(text, "mine.json");
  } catch (const Failure& failure) {
    return failure.findings;
  }
  return {};
}

TEST(Style, TheDefaultLeavesNothingUnset) {
  const Style style = builtin_style();
  for (const Family family : operator_families()) EXPECT_EQ(style.colour_of(family).size(), 7U);
  EXPECT_EQ(builtin_style_names(), (std::vector<std::string>{"dark", "light", "mxnet", "print"}));
}

TEST(Style, TextCanBeReadInEveryBuiltInStyle) {
  for (const std::string& name : builtin_style_names()) {
    const Style style = builtin_style(name);
    std::vector fills{style.input, style.output, style.weight, style.muted, style.error, style.warning};
    for (const Family family : operator_families()) fills.push_back(style.colour_of(family));
    for (const Colour& fill : fills) EXPECT_GE(contrast(style.text_on(fill), fill), 4.5) << name << fill;
    for (const Colour& ink : {style.soft_text, style.faint_text, style.error, style.warning}) {
      for (const Colour& ground : {style.background, style.box, style.group})
        EXPECT_GE(contrast(ink, ground), 4.5) << name << ink;
    }
  }
}

TEST(Style, FamilyColoursStayApartForColourBlindReaders) {
  for (const char* name : {"light", "dark"}) {
    const Style style = builtin_style(name);
    std::set<Colour> colours{style.error};
    for (const Family family : operator_families()) colours.insert(style.colour_of(family));
    for (const Matrix& vision : kVisions) {
      for (auto one = colours.begin(); one != colours.end(); ++one) {
        for (auto other = colours.begin(); other != one; ++other) {
          const Vector a = seen_as(*one, vision);
          const Vector b = seen_as(*other, vision);
          EXPECT_GT(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), 12) << name << *one << *other;
        }
      }
    }
  }
}

TEST(Style, AFileOverridesOnlyWhatItNames) {
  const Style style =
      parse_style("\xef\xbb\xbf{\"format\": 1,\r\n\"base\": \"dark\", \"families\": {\"layer\": \"#F80\"}}", "");
  EXPECT_EQ(style.colour_of(Family::layer), "#ff8800");
  EXPECT_EQ(style.colour_of(Family::pooling), builtin_style("dark").colour_of(Family::pooling));
  EXPECT_EQ(style.font, builtin_style().font);
}

TEST(Style, EveryMistakeIsReportedAtItsLine) {
  const Findings mistakes = mistakes_in(R"({"format": 1,
    "families": {"normalization": "#fff"},
    "font": {"size": 500},
    "palette": {"edge": "red\"/><script>"}})");
  ASSERT_EQ(mistakes.size(), 3U);
  EXPECT_EQ(mistakes[0].help, "did you mean: normalisation");
  EXPECT_EQ(mistakes[1].message, "'font.size' must be a number from 6 to 48");
  EXPECT_EQ(mistakes[2].message, "'palette.edge' must be a colour");
  for (size_t index = 0; index < 3; ++index) EXPECT_EQ(mistakes[index].place.excerpt.value().line, index + 2);
}

TEST(Style, WhatIsNoStyleIsRefused) {
  const std::string deep =
      R"({"format": 1, "font": {"size": )" + std::string(30'000, '[') + std::string(30'000, ']') + "}}";
  for (const char* text :
       {"", "[]", "{}", "{", R"({"format": "1"})", R"({"format": 1e999})", R"({"format": 1, "base": 3})",
        R"({"format": 1, "font": []})", R"({"format": 1, "font": {"family": "a\" b"}})", deep.c_str()}) {
    EXPECT_EQ(mistakes_in(text).size(), 1U) << std::string_view(text).substr(0, 60);
  }
  EXPECT_EQ(mistakes_in(R"({"format": 2, "new": 1})").at(0).message, "the style is in format 2, newer than this mxviz");
  EXPECT_THROW(load_style("drak"), Failure);
}

}  // namespace
}  // namespace mxviz
