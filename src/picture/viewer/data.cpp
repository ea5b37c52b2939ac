#include "picture/viewer/data.h"

#include <vector>

#include "picture/layout/geometry.h"
#include "picture/viewer/facts_json.h"
#include "picture/viewer/levels_json.h"
#include "picture/viewer/looks.h"
#include "picture/viewer/numbering.h"

namespace mxviz::viewer {
namespace {

// For the page around the picture. The names are those of the variables in page.css.
Json palette_json(const Style& style) {
  const Json::Members colours{{"background", style.background},
                              {"text", style.text},
                              {"soft", style.soft_text},
                              {"faint", style.faint_text},
                              {"box", style.box},
                              {"outline", style.outline},
                              {"group", style.group},
                              {"frame", style.group_outline},
                              {"muted", style.muted},
                              {"focus", style.focus},
                              {"warning", style.warning},
                              {"error", style.error}};
  Json::Members families;
  for (const Family family : operator_families()) families.emplace_back(name_of(family), style.colour_of(family));

  const Colour white = "#ffffff";
  const bool is_dark = contrast(style.background, white) > contrast(style.text, white);
  return Json::object({{"isDark", is_dark},
                       {"colours", Json::object(colours)},
                       {"families", Json::object(families)},
                       {"shades", cost_colours(style)}});
}

Json sides_json(const Scene& scene) {
  std::vector<Json> sides;
  sides.reserve(scene.panels.size());
  for (const Panel& panel : scene.panels) {
    sides.push_back(Json::object({{"title", panel.title}, {"detail", panel.detail}}));
  }
  return Json::array(sides);
}

// A saved picture has no page around it, so it needs a head and a legend of its own.
Json file_parts_json(const Scene& scene, const Style& style, Looks& looks) {
  Json::Members legend;
  for (const Family family : operator_families()) legend.emplace_back(name_of(family), looks.legend_entry(family));
  Json::Members parts{{"legend", Json::object(legend)}, {"legendPitch", 1.5 * style.font_size}};

  if (!scene.title.empty() || !scene.remarks.empty()) {
    Rect bounds;
    const LookId look = looks.head(scene, bounds);
    parts.emplace_back("head", Json::object({{"look", look}, {"bounds", rect_json(bounds)}}));
  }
  return Json::object(parts);
}

}  // namespace

Json page_data(const Content& content, const PageOptions& options) {
  const Style light = options.style ? *options.style : builtin_style("light");
  const Style dark = options.style ? *options.style : builtin_style("dark");
  const Scene& whole = content.levels.levels.front().scene;
  const Numberings numberings = numberings_of(content.levels);

  Json::Members data{{"verdict", whole.title},
                     {"exportCommand", options.export_command},
                     {"comparedShapes", content.compared_shapes},
                     {"sides", sides_json(whole)},
                     {"font", light.font},
                     {"curvePull", kCurvePull},
                     {"palettes", Json::object({{"light", palette_json(light)}, {"dark", palette_json(dark)}})}};
  add_facts(content, numberings, data);

  Looks looks(light, dark);
  data.emplace_back("levels", levels_json(content.levels, numberings, light, looks));
  data.emplace_back("toggles", Json::object({{"open", looks.toggle("+")}, {"close", looks.toggle("−")}}));
  data.emplace_back("fileParts", file_parts_json(whole, light, looks));
  data.emplace_back("looks", looks.looks_json());
  data.emplace_back("strokes", looks.strokes_json());
  return Json::object(data);
}

}  // namespace mxviz::viewer
