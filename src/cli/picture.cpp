#include "cli/picture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "diag/shell.h"
#include "io/launch.h"
#include "io/output.h"
#include "model/typed.h"

namespace mxviz::cli {
namespace {

std::vector<std::string> format_names() { return {"svg", "png", "pdf", "dot", "html"}; }

std::string chosen_format(const PictureRequest& request) {
  if (request.format) return *request.format;
  const std::string extension = std::filesystem::path(request.output.value_or("")).extension().string();
  if (extension.empty()) return "svg";
  if (extension == ".html" || extension == ".htm") return "html";
  if (picture_format(extension.substr(1))) return extension.substr(1);
  refuse_usage(fmt::format("'{}' is not the extension of a picture", extension),
               fmt::format("end the name in .{}, or add --format", fmt::join(format_names(), ", .")),
               model::Typed{.flag = "-o", .word = request.output.value_or("")}.place());
}

// The export of the model as it was asked for here, but for its heads.
std::string export_line(const model::Request& model) {
  std::string line = "mxviz export " + shell_quoted(model.path);
  for (const std::string& shape : model.shapes) line += " --shape " + shell_quoted(shape);
  for (const std::string& dtype : model.dtypes) line += " --dtype " + shell_quoted(dtype);
  if (model.params) line += " --params " + shell_quoted(*model.params);
  if (model.epoch) line += fmt::format(" --epoch {}", *model.epoch);
  return line;
}

Direction direction_named(const std::string& name) {
  if (name == "up") return Direction::up;
  return name == "right" ? Direction::right : Direction::down;
}

}  // namespace

std::vector<Flag> PictureRequest::flags() {
  return {{"-o,--output", "FILE", &output, "Where to write the picture; - is standard output"},
          {"--format", "FORMAT", &format, "The format, if the file's extension does not tell it", format_names()},
          {"--style", "NAME|FILE", &style,
           fmt::format("Colours and type: {}, or a style file", fmt::join(builtin_style_names(), ", "))},
          {"--direction", "WAY", &direction, "Which way the data flows", {"down", "up", "right"}},
          {"--title", "TEXT", &title, "A heading above the picture"},
          {"--node-attr", "KEY=VALUE", &node_attributes, "A Graphviz attribute for every box"},
          {"--open", "", &open, "Open the picture in its default program"}};
}

PictureWriter::PictureWriter(const PictureRequest& request)
    : request_(request), format_(chosen_format(request)), style_(load_style(request.style.value_or("light"))) {
  for (const std::string& text : request.node_attributes) node_attributes_.push_back(parse_node_attribute(text));
  if (request.open && request.output == "-")
    refuse_usage("--open needs a file", "give -o a file name, or leave it out");
  if (wants_page() && (request.direction != "down" || !node_attributes_.empty())) {
    refuse_usage(
        fmt::format("{} has no effect on an HTML page", node_attributes_.empty() ? "--direction" : "--node-attr"),
        "leave it out, or write an SVG file");
  }
}

void PictureWriter::write(Scene scene, const std::string& stem, const Console& console) const {
  if (!request_.title.empty()) scene.title = request_.title;
  scene.direction = direction_named(request_.direction);
  scene.node_attributes = node_attributes_;
  const Picture picture = render(scene, style_, picture_format(format_).value_or(PictureFormat::svg));
  console.show(picture.findings);
  deliver(picture.bytes, stem, console);
}

bool PictureWriter::wants_page() const { return format_ == "html"; }

void PictureWriter::write(const viewer::Content& content, const model::Request& model, const std::string& stem,
                          const Console& console) const {
  viewer::PageOptions options{.title = request_.title.empty() ? stem : request_.title};
  if (request_.style) options.style = style_;
  if (content.levels.subjects.front().graph().dialect() != Dialect::onnx) options.export_command = export_line(model);
  deliver(viewer::page_of(content, options), stem, console);
}

void PictureWriter::write(const diff::Comparison& comparison, const views::SideBySideView& view,
                          const model::Request& model, const std::string& stem, const Console& console) const {
  if (wants_page()) {
    write(viewer::comparison_content(comparison, view), model, stem, console);
  } else {
    write(views::comparison_scene(comparison, view), stem, console);
  }
}

void PictureWriter::deliver(std::string_view bytes, const std::string& stem, const Console& console) const {
  const std::string path = request_.output.value_or(stem + "." + format_);
  io::write_file(path, bytes);
  if (path != "-") console.say("wrote " + path);
  if (request_.open) console.show(io::open_in_default_program(path));
}

}  // namespace mxviz::cli
