#include "api/formats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <filesystem>

#include "analysis/names/typed.h"
#include "base/diag/letter_case.h"
#include "base/diag/mention.h"
#include "base/diag/usage.h"
#include "mxviz/plot.h"

namespace mxviz::api {
namespace {

constexpr std::array kFormats = {
    Format{.name = "svg", .rendered = PictureFormat::svg},
    Format{.name = "png", .rendered = PictureFormat::png},
    Format{.name = "pdf", .rendered = PictureFormat::pdf},
    Format{.name = "dot", .other_extension = "gv", .rendered = PictureFormat::dot},
    Format{.name = "html", .other_extension = "htm"},
};

std::optional<Format> format_called(std::string_view word) {
  if (word.empty()) return std::nullopt;
  const std::string lower = lower_case(word);
  for (const Format& format : kFormats) {
    if (lower == format.name || lower == format.other_extension) return format;
  }
  return std::nullopt;
}

}  // namespace

Format choose_format(const std::optional<std::string>& name, const std::string& file_name) {
  if (name) {
    if (const std::optional<Format> format = format_called(*name)) return *format;
    refuse_usage(fmt::format("{} cannot be '{}'", mention(option::format), *name),
                 fmt::format("choose one of {}", fmt::join(picture_formats(), ", ")),
                 names::Typed{.option = option::format, .word = *name}.place());
  }
  const std::string extension = std::filesystem::path(file_name).extension().string();
  if (extension.empty()) return kFormats.front();
  if (const std::optional<Format> format = format_called(extension.substr(1))) return *format;
  refuse_usage(
      fmt::format("'{}' is not the extension of a picture", extension),
      fmt::format("end the name in .{}, or add {}", fmt::join(picture_formats(), ", ."), mention(option::format)),
      names::Typed{.option = option::output, .word = file_name}.place());
}

}  // namespace mxviz::api

std::vector<std::string> mxviz::v1::picture_formats() {
  std::vector<std::string> names;
  names.reserve(api::kFormats.size());
  for (const api::Format& format : api::kFormats) names.emplace_back(format.name);
  return names;
}
