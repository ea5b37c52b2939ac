#include "picture/viewer/page.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diag/printable.h"
#include "embedded/kPage.h"
#include "picture/render/xml.h"
#include "picture/viewer/data.h"
#include "picture/views/links.h"

namespace mxviz::viewer {
namespace {

std::string_view page_file(std::string_view name) {
  return std::ranges::find(embedded::kPage, name, [](const auto& file) { return file.first; })->second;
}

// The build gives hashes in hexadecimal, and a policy wants base64.
std::string policy_hash(size_t index) {
  constexpr size_t kHexDigits = 64;
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::string hex = std::string(page_file("page.sha256").substr(index * kHexDigits, kHexDigits)) + "00";
  std::string text;
  for (size_t at = 0; at < hex.size(); at += 3) {
    const size_t twelve_bits = std::stoul(hex.substr(at, 3), nullptr, 16);
    text += {kDigits[twelve_bits / 64], kDigits[twelve_bits % 64]};
  }
  text.back() = '=';
  return text;
}

// Without `<`, nothing in the data can end its element.
std::string inert(std::string_view json) {
  std::string text;
  for (const char letter : json) letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

void add_findings(const Analysis& analysis, Content& content) {
  for (const Finding& finding : analysis.findings) {
    if (finding.severity != Severity::note) content.findings.push_back({finding});
  }
}

}  // namespace

Content model_content(const Analysis& analysis, const views::ModelView& view) {
  Content content{.levels = views::model_levels(analysis, view)};
  add_findings(analysis, content);
  return content;
}

Content scene_content(const std::vector<const Analysis*>& models, Scene scene) {
  Content content{.verdict = scene.title};
  for (const Analysis* model : models) content.levels.subjects.emplace_back(*model);
  content.levels.levels.push_back({.scene = std::move(scene)});
  add_findings(*models.front(), content);
  return content;
}

Content comparison_content(const diff::Comparison& comparison, const views::SideBySideView& view) {
  Content content = scene_content({&comparison.model, &comparison.other}, views::comparison_scene(comparison, view));
  content.findings = comparison.result.findings;
  content.matches = comparison.result.matches;
  std::deque<views::Level>& levels = content.levels.levels;
  if (std::ranges::any_of(levels.front().scene.boxes, views::stands_for_many)) {
    views::SideBySideView unfolded = view;
    unfolded.boxes.reset();
    content.unfolded_level = levels.size();
    levels.push_back({.scene = views::comparison_scene(comparison, unfolded)});
  }
  return content;
}

std::string page_of(const Content& content, const PageOptions& options) {
  const Style light = options.style ? *options.style : builtin_style("light");
  const Style dark = options.style ? *options.style : builtin_style("dark");
  const NodeOffsets offsets = node_offsets(content.levels);
  const Json data = Json::object({{"verdict", content.verdict},
                                  {"exportCommand", options.export_command},
                                  {"metrics", metrics_json(light)},
                                  {"light", palette_json(light)},
                                  {"dark", palette_json(dark)},
                                  {"firstGraphSize", offsets[1]},
                                  {"nodes", nodes_json(content.levels, offsets)},
                                  {"findings", findings_json(content, offsets)},
                                  {"matches", matches_json(content, offsets)},
                                  {"unfolded", content.unfolded_level},
                                  {"levels", levels_json(content.levels, offsets, light)}});
  std::string title;
  render::append_xml(title, printable(options.title));
  return fmt::format(fmt::runtime(page_file("page.html")), fmt::arg("title", title),
                     fmt::arg("script_hash", policy_hash(0)), fmt::arg("style_hash", policy_hash(1)),
                     fmt::arg("style", page_file("page.css")), fmt::arg("script", page_file("page.js")),
                     fmt::arg("data", inert(data.text())));
}

}  // namespace mxviz::viewer
