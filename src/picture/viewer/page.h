// One HTML file in which a model or a comparison can be explored. It works from disk and requests nothing.
#pragma once

#include <optional>
#include <string>

#include "picture/scene/style.h"
#include "picture/viewer/content.h"

namespace mxviz::viewer {

struct PageOptions {
  std::string title;
  std::optional<Style> style;  // without one, light and dark follow the system
  std::string export_command;  // of the first model, ready for --head to be added; empty when it has none
};

std::string page_of(const Content& content, const PageOptions& options);

}  // namespace mxviz::viewer
