// A page in each format.
#pragma once

#include <string>

#include "picture/layout/page.h"
#include "picture/layout/render.h"

namespace mxviz::layout {

std::string svg_of(const Page& page);
std::string dot_of(const Page& page);
Picture png_of(const Page& page);
Picture pdf_of(const Page& page);

}  // namespace mxviz::layout
