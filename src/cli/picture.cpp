#include "cli/picture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/launch.h"
#include "cli/refusal.h"
#include "mxviz/front_end.h"

namespace mxviz::cli {
namespace {

PlotOptions::Direction direction_named(const std::string& name) {
  if (name == "up") return PlotOptions::Direction::up;
  return name == "right" ? PlotOptions::Direction::right : PlotOptions::Direction::down;
}

}  // namespace

std::vector<Flag> PictureRequest::flags() {
  return {{"-o,--output", "FILE", &output, "Where to write the picture; - is standard output"},
          {"--format", "FORMAT", &options.format, "The format, if the file's extension does not tell it",
           picture_formats()},
          {"--style", "NAME|FILE", &style,
           fmt::format("Colours and type: {}, or a style file", fmt::join(builtin_styles(), ", "))},
          {"--page", "SIZE", &options.page, "Fill one page: slide, a4, letter, or WIDTHxHEIGHT in points"},
          {"--direction", "WAY", &direction, "Which way the data flows", {"down", "up", "right"}},
          {"--title", "TEXT", &options.title, "A heading above the picture"},
          {"--node-attr", "KEY=VALUE", &options.node_attributes, "A Graphviz attribute for every box"},
          {"--open", "", &open, "Open the picture in its default program"}};
}

Plotter PictureRequest::plotter(const ModelRequest& model) const {
  PlotOptions all = options;
  if (style) all.style = *style;
  all.follow_system_theme = !style;
  all.direction = direction_named(direction);
  all.export_command = model.export_command();
  Plotter checked(all, output.value_or(""));
  if (open && output == "-") refuse_usage("--open needs a file", "give -o a file name, or leave it out");
  return checked;
}

void PictureRequest::deliver(const Drawing& drawing, const std::string& usual_path, const Console& console) const {
  console.show(drawing.diagnostics);
  const std::string path = output.value_or(usual_path);
  front_end::write_file(path, drawing.bytes);
  if (path != "-") console.say("wrote " + path);
  if (open) console.show(open_in_default_program(path));
}

}  // namespace mxviz::cli
