// Boxes and text in Graphviz's language, for DOT files and for the boxes that it draws.
#pragma once

#include <string>
#include <string_view>

#include "picture/layout/geometry.h"

namespace mxviz::render {

// Quoted strings that Graphviz shows as they are, in a label and in a tooltip.
std::string dot_text(std::string_view text);
std::string dot_tooltip(std::string_view text);

// The value of a user's node attribute, made safe for SVG, into which Graphviz copies some of them unescaped.
std::string escaped_value(std::string_view value);

// A quoted string that keeps the meaning of its backslashes: an attribute's value.
std::string dot_value(std::string_view value);

// "x,y" from the lower left corner of `window`, as Graphviz counts.
std::string dot_point(Point point, const Rect& window);

// The statement that sets the font and the user's node attributes.
std::string dot_node_defaults(const Scene& scene, const Style& style);

// The attributes of one box as a single shape, less those that the user sets.
std::string dot_node_attributes(const Scene& scene, const Style& style, const Box& box, const TextLines& lines);

}  // namespace mxviz::render
