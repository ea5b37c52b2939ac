#include "picture/layout/graphviz.h"

#include <fmt/format.h>
#include <graphviz/gvc.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/diag/mention.h"

extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;  // NOLINT(readability-identifier-naming)

namespace mxviz::layout {
namespace {

constexpr size_t kMostWarnings = 5;

std::string& graphviz_log() {
  static std::string log;
  return log;
}

void listen_to_graphviz() {
  agseterrf([](char* message) {
    graphviz_log() += message;
    return 0;
  });
}

// Graphviz's plug-ins cannot be unloaded safely, so both contexts last as long as the process.
GVC_t* context_for(GraphvizLayout::Engine engine) {
  listen_to_graphviz();
  if (engine == GraphvizLayout::Engine::placed) {
    static GVC_t* const full = gvContext();
    return full;
  }
  static const std::array<lt_symlist_t, 2> builtins{
      {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}}};
  static GVC_t* const bare = gvContextPlugins(builtins.data(), 0);
  return bare;
}

[[noreturn]] void fail_in_graphviz(std::string_view job) {
  Finding finding{.code = "graphviz",
                  .message = fmt::format("Graphviz could not {}", job),
                  .help = fmt::format("check any {}, and that Graphviz's plug-ins are installed",
                                      mention(option::node_attributes))};
  for (Finding& warning : take_graphviz_warnings()) finding.notes.push_back({std::move(warning.message)});
  throw Failure(Failure::Kind::unusable, std::move(finding));
}

// The type of the length differs between versions.
template <class Length>
std::string render_with(int (*render)(GVC_t*, graph_t*, const char*, char**, Length*), GVC_t* context, graph_t* graph,
                        const char* format) {
  char* data = nullptr;
  Length length = 0;
  const int status = render(context, graph, format, &data, &length);
  const std::unique_ptr<char, void (*)(char*)> owner(data, gvFreeRenderData);
  if (status != 0 || length == 0) fail_in_graphviz(fmt::format("render {}", format));
  return {data, length};
}

}  // namespace

void GraphvizCloser::operator()(Agraph_s* graph) const { agclose(graph); }

GraphvizGraph parse_dot(const std::string& source) {
  context_for(GraphvizLayout::Engine::placed);  // declares the default attributes
  GraphvizGraph graph(agmemread(source.c_str()));
  if (!graph) fail_in_graphviz("read the picture");
  return graph;
}

void set_graph_attribute(Agraph_s* graph, std::string key, std::string value) {
  agattr(graph, AGRAPH, key.data(), value.data());
}

GraphvizLayout::GraphvizLayout(Agraph_s* graph, Engine engine) : graph_(graph), context_(context_for(engine)) {
  if (gvLayout(context_, graph_, engine == Engine::dot ? "dot" : "nop2") != 0) fail_in_graphviz("lay out the picture");
}

GraphvizLayout::~GraphvizLayout() { gvFreeLayout(context_, graph_); }

std::string GraphvizLayout::render(const char* format) const {
  return render_with(gvRenderData, context_, graph_, format);
}

void GraphvizLayout::draw_pdf(void* cairo) const {
  if (gvRenderContext(context_, graph_, "pdf:cairo", cairo) != 0) fail_in_graphviz("render pdf");
}

Findings take_graphviz_warnings() {
  const std::string log = std::exchange(graphviz_log(), {});
  Findings warnings;
  for (size_t begin = 0; begin < log.size() && warnings.size() < kMostWarnings;) {
    const size_t end = std::min(log.find('\n', begin), log.size());
    std::string_view line = std::string_view(log).substr(begin, end - begin);
    begin = end + 1;
    if (line.starts_with("Warning: ")) line.remove_prefix(line.find(' ') + 1);
    const std::string message = fmt::format("Graphviz: {}", line);
    if (line.empty() || std::ranges::count(warnings, message, &Finding::message) != 0) continue;
    warnings.push_back({.severity = Severity::warning, .code = "graphviz", .message = message});
  }
  return warnings;
}

}  // namespace mxviz::layout
