#include "picture/render/plugin/graphviz_boxes.h"

#include <graphviz/gvc.h>
#include <graphviz/gvplugin_textlayout.h>

#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

#include "picture/render/plugin/owned.h"
#include "picture/render/plugin/text_rules.h"

extern "C" gvplugin_library_t gvplugin_pango_LTX_library;  // NOLINT(readability-identifier-naming)

namespace mxviz::render {
namespace {

const gvtextlayout_engine_t* graphviz_text_engine() {
  for (const gvplugin_api_t* api = gvplugin_pango_LTX_library.apis; api->types != nullptr; ++api) {
    if (api->api == API_textlayout) return static_cast<const gvtextlayout_engine_t*>(api->types->engine);
  }
  throw std::runtime_error("Graphviz cannot lay out text");
}

// The type of the result differs between versions.
auto lay_out_with_text_rules(textspan_t* span, char** font_path) {
  const auto succeeded = graphviz_text_engine()->textlayout(span, font_path);
  if (span->layout != nullptr) apply_text_rules(static_cast<PangoLayout*>(span->layout));
  return succeeded;
}

// Graphviz has no setting for these rules. It takes the text engine of the highest quality, so it is given one that
// wraps its own. Each list ends with an empty entry.
GVC_t* new_context_with_text_rules() {
  constexpr int kQuality = 100;
  static std::string package = "mxviz";
  static gvtextlayout_engine_t engine{lay_out_with_text_rules};
  static std::array<gvplugin_installed_t, 2> engines{{{0, "textlayout", kQuality, &engine, nullptr}}};
  static std::array<gvplugin_api_t, 2> apis{{{API_textlayout, engines.data()}}};
  static gvplugin_library_t library{package.data(), apis.data()};
  static const std::array<lt_symlist_t, 2> builtins{{{"gvplugin_mxviz_LTX_library", &library}}};

  graphviz_text_engine();  // throws now, as an exception must not pass through Graphviz
  constexpr int kLoadOtherPlugins = 1;
  return gvContextPlugins(builtins.data(), kLoadOtherPlugins);
}

}  // namespace

void draw_shaped_boxes(cairo_surface_t* surface, const Sheet& sheet, double scale) {
  static GVC_t* const graphviz = new_context_with_text_rules();
  const Owned<Agraph_t, agclose> graph(agmemread(sheet.shaped_boxes.c_str()));
  if (!graph) throw std::runtime_error("Graphviz could not read the boxes");
  if (gvLayout(graphviz, graph.get(), "nop2") != 0) throw std::runtime_error("Graphviz could not lay out the boxes");

  // Graphviz finishes the surface that it draws on. Given a view, it leaves ours open.
  const double width = std::floor(sheet.window.width * scale);
  const double height = std::floor(sheet.window.height * scale);
  const CairoSurface view(cairo_surface_create_for_rectangle(surface, 0, 0, width, height));
  const CairoContext cairo(cairo_create(view.get()));
  cairo_scale(cairo.get(), scale, scale);

  // Given a context, "pdf" writes no file and only draws, on any kind of surface.
  const int status = gvRenderContext(graphviz, graph.get(), "pdf:cairo", cairo.get());
  gvFreeLayout(graphviz, graph.get());
  if (status != 0) throw std::runtime_error("Graphviz could not draw the boxes");
}

}  // namespace mxviz::render
