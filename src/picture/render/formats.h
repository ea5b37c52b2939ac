// A page in each format.
#pragma once

#include <string>

#include "picture/render/page.h"
#include "picture/render/render.h"

namespace mxviz::render {

std::string svg_of(const Page& page);
std::string svg_of(const Painting& painting, const Style& style);
std::string dot_of(const Page& page);
Picture png_of(const Page& page);
Picture pdf_of(const Page& page);

}  // namespace mxviz::render
