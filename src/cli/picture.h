// The flags of a command that draws, and the way from a scene to a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "layout/render.h"
#include "viewer/page.h"

namespace mxviz::cli {

struct PictureRequest {
  std::optional<std::string> output, format, style;
  std::string direction = "down", title;
  std::vector<std::string> node_attributes;
  bool open = false;

  std::vector<Flag> flags();  // they point into this object
};

// Checks the request at once, so that a slip in it is reported before any work is done. Throws Failure.
class PictureWriter {
 public:
  explicit PictureWriter(const PictureRequest& request);

  // To the requested file, or else to `stem` with the format's extension, and says where.
  void write(Scene scene, const std::string& stem, const Console& console) const;

  // A page is written from its content, and not from a scene. `model` is how the first one was asked for.
  bool wants_page() const;
  void write(const viewer::Content& content, const model::Request& model, const std::string& stem,
             const Console& console) const;

  // As a page or as a picture.
  void write(const diff::Comparison& comparison, const views::SideBySideView& view, const model::Request& model,
             const std::string& stem, const Console& console) const;

 private:
  void deliver(std::string_view bytes, const std::string& stem, const Console& console) const;
  PictureRequest request_;
  std::string format_;
  Style style_;
  std::vector<NodeAttribute> node_attributes_;
};

}  // namespace mxviz::cli
