// The flags of a command that draws, and the way from a scene to a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "layout/render.h"

namespace mxviz::cli {

struct PictureRequest {
  std::optional<std::string> output, format;
  std::string style = "light", direction = "down", title;
  std::vector<std::string> node_attributes;

  std::vector<Flag> flags();  // they point into this object
};

// Checks the request at once, so that a slip in it is reported before any work is done. Throws Failure.
class PictureWriter {
 public:
  explicit PictureWriter(const PictureRequest& request);

  // To the requested file, or else to `stem` with the format's extension, and says where.
  void write(Scene scene, const std::string& stem, const Console& console) const;

 private:
  PictureRequest request_;
  std::string format_;
  Style style_;
  std::vector<NodeAttribute> node_attributes_;
};

}  // namespace mxviz::cli
