// Keeps text from being read as markup, in SVG, in HTML and in Graphviz's labels.
#pragma once

#include <string>
#include <string_view>

namespace mxviz::render {

// Appends printable text with the characters that mean something in XML escaped.
void append_xml(std::string& out, std::string_view text);

}  // namespace mxviz::render
