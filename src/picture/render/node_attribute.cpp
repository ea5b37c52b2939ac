// What a node attribute may say. Graphviz trusts its attributes, and crashes on some values.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/diag/mention.h"
#include "base/diag/nearest.h"
#include "base/diag/numbers.h"
#include "base/diag/phrases.h"
#include "picture/render/dot_text.h"
#include "picture/render/render.h"

namespace mxviz {
namespace {

constexpr size_t kLongestValue = 500;   // in bytes. A warning that quotes 1,024 crashes Graphviz 2.43
constexpr unsigned kMostCorners = 100;  // it allocates sides times peripheries points for each node

// Graphviz's node attributes that decide how a node looks or what it links to.
const std::vector<std::string>& appearance_attributes() {
  static const std::vector<std::string> keys = {
      "URL",         "class",     "color",        "colorscheme", "comment",     "distortion",
      "fillcolor",   "fixedsize", "fontcolor",    "fontname",    "fontsize",    "gradientangle",
      "height",      "href",      "id",           "image",       "imagepos",    "imagescale",
      "label",       "labelloc",  "margin",       "nojustify",   "orientation", "penwidth",
      "peripheries", "regular",   "samplepoints", "shape",       "shapefile",   "sides",
      "skew",        "style",     "target",       "tooltip",     "width",       "xlabel"};
  return keys;
}

[[noreturn]] void refuse_attribute(std::string message, std::string help) {
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "node-attribute", .message = std::move(message), .help = std::move(help)});
}

// As in "red;0.3:blue": a colour comes first, and each semicolon is followed by a share.
bool is_colour_list(const std::string& colours) {
  for (size_t at = colours.find(';'); at != std::string::npos; at = colours.find(';', at + 1)) {
    const std::string_view rest = std::string_view(colours).substr(at + 1);
    if (!rest.starts_with("0.") && !rest.starts_with('1')) return false;
  }
  return !colours.starts_with(':');
}

bool is_corner_count(const std::string& value) {
  const std::optional<unsigned> count = whole_number<unsigned>(value);
  return count && *count <= kMostCorners;
}

void check_key(const NodeAttribute& attribute) {
  if (std::ranges::count(appearance_attributes(), attribute.key) != 0) return;

  std::string help = "common ones are shape, style, fillcolor, fontname, fontsize, fixedsize, width and height";
  const auto nearest = nearest_name(attribute.key, appearance_attributes());
  if (nearest) help = did_you_mean(mention(option::node_attributes, *nearest + '=' + attribute.value));
  refuse_attribute(fmt::format("'{}' is not one of Graphviz's attributes for the look of a node", attribute.key),
                   std::move(help));
}

void check_value(const NodeAttribute& attribute) {
  const auto& [key, value] = attribute;
  const std::string escaped = render::escaped_value(value);
  if (escaped.size() > kLongestValue) {
    refuse_attribute(fmt::format("the value of '{}' is too long", key),
                     fmt::format("keep it to {} plain characters", kLongestValue));
  }

  const bool counts_corners = key == "sides" || key == "peripheries" || key == "samplepoints";
  if (counts_corners && !is_corner_count(value)) {
    refuse_attribute(fmt::format("'{}' cannot be '{}'", key, value),
                     fmt::format("give a whole number from 0 to {}", kMostCorners));
  }

  if (key.ends_with("color") && !is_colour_list(escaped)) {
    refuse_attribute(fmt::format("'{}' is not a colour", value), "write it as red, #ff0000 or red;0.3:blue");
  }
}

}  // namespace

NodeAttribute parse_node_attribute(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    refuse_attribute(fmt::format("'{}' is not an attribute with a value", text),
                     "write KEY=VALUE, as in " + mention(option::node_attributes, "shape=oval"));
  }

  NodeAttribute attribute{std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
  check_key(attribute);
  check_value(attribute);
  return attribute;
}

}  // namespace mxviz
