// The one table of picture formats.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "picture/render/render.h"

namespace mxviz::api {

struct Format {
  std::string_view name;                  // also its usual extension
  std::string_view other_extension;       // if it has one
  std::optional<PictureFormat> rendered;  // none for the page, which is not made from one scene

  bool is_page() const { return !rendered; }
};

// By its name, or else by the extension of `file_name`, or else SVG. Throws Failure for one that there is not.
Format choose_format(const std::optional<std::string>& name, const std::string& file_name);

}  // namespace mxviz::api
