// The flags of a command that draws, and the way from a drawing to a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/model_request.h"
#include "mxviz/plot.h"

namespace mxviz::cli {

struct PictureRequest {
  std::optional<std::string> output;
  std::optional<std::string> style;
  std::string direction = "down";
  bool open = false;
  PlotOptions options;  // those that a flag sets as they are

  std::vector<Flag> flags();  // they point into this object

  // These throw Error. Make the plotter first, so that a mistake in the flags is reported before any work is done.
  Plotter plotter(const ModelRequest& model) const;
  // To the requested file, or else to `usual_path`, and says where.
  void deliver(const Drawing& drawing, const std::string& usual_path, const Console& console) const;
};

}  // namespace mxviz::cli
