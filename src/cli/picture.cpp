#include "cli/picture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "io/output.h"
#include "model/typed.h"

namespace mxviz::cli {
namespace {

std::vector<std::string> format_names() { return {"svg", "png", "pdf", "dot"}; }

std::string chosen_format(const PictureRequest& request) {
  if (request.format) return *request.format;
  const std::string extension = std::filesystem::path(request.output.value_or("")).extension().string();
  if (extension.empty()) return "svg";
  if (picture_format(extension.substr(1))) return extension.substr(1);
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "usage",
                        .message = fmt::format("'{}' is not the extension of a picture", extension),
                        .help = fmt::format("end the name in .{}, or add --format", fmt::join(format_names(), ", .")),
                        .place = model::Typed{.flag = "-o", .word = request.output.value_or("")}.place()});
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
          {"--node-attr", "KEY=VALUE", &node_attributes, "A Graphviz attribute for every box"}};
}

PictureWriter::PictureWriter(const PictureRequest& request)
    : request_(request), format_(chosen_format(request)), style_(load_style(request.style)) {
  for (const std::string& text : request.node_attributes) node_attributes_.push_back(parse_node_attribute(text));
}

void PictureWriter::write(Scene scene, const std::string& stem, const Console& console) const {
  if (!request_.title.empty()) scene.title = request_.title;
  scene.direction = direction_named(request_.direction);
  scene.node_attributes = node_attributes_;
  const Picture picture = render(scene, style_, picture_format(format_).value_or(PictureFormat::svg));
  const std::string path = request_.output.value_or(stem + "." + format_);
  io::write_file(path, picture.bytes);
  console.show(picture.findings);
  if (path != "-") console.say("wrote " + path);
}

}  // namespace mxviz::cli
