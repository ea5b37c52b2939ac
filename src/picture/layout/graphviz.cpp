#include "picture/layout/graphviz.h"

#include <fmt/format.h>
#include <graphviz/gvc.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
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

std::string_view without_warning_prefix(std::string_view line) {
  constexpr std::string_view kPrefix = "Warning: ";
  return line.starts_with(kPrefix) ? line.substr(kPrefix.size()) : line;
}

}  // namespace

void GraphvizCloser::operator()(Agraph_s* graph) const { agclose(graph); }

GraphvizLayout::GraphvizLayout(Agraph_s* graph, Engine engine) : graph_(graph), context_(graphviz_context(engine)) {
  const int status = gvLayout(context_, graph_, engine == Engine::dot ? "dot" : "nop2");
  if (status != 0) fail_in_graphviz("lay out the picture");
}

GraphvizLayout::~GraphvizLayout() { gvFreeLayout(context_, graph_); }

// Graphviz's plug-ins cannot be unloaded safely, so both contexts last as long as the process.
GVC_s* graphviz_context(GraphvizLayout::Engine engine) {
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

Findings take_graphviz_warnings() {
  std::istringstream log(std::exchange(graphviz_log(), {}));
  Findings warnings;
  for (std::string line; std::getline(log, line);) {
    const std::string_view text = without_warning_prefix(line);
    const std::string message = fmt::format("Graphviz: {}", text);
    const bool is_repeat = std::ranges::count(warnings, message, &Finding::message) != 0;
    if (text.empty() || is_repeat) continue;

    warnings.push_back({.severity = Severity::warning, .code = "graphviz", .message = message});
    if (warnings.size() == kMostWarnings) break;
  }
  return warnings;
}

void fail_with_graphviz_warnings(Finding finding) {
  for (Finding& warning : take_graphviz_warnings()) finding.notes.push_back({std::move(warning.message)});
  throw Failure(Failure::Kind::unusable, std::move(finding));
}

void fail_in_graphviz(std::string_view job) {
  fail_with_graphviz_warnings({.code = "graphviz",
                               .message = fmt::format("Graphviz could not {}", job),
                               .help = fmt::format("check any {}, and that Graphviz's plug-ins are installed",
                                                   mention(option::node_attributes))});
}

}  // namespace mxviz::layout
