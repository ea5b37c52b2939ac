// Graphviz in this process: owners for its objects, and its messages as findings.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/diag/finding.h"

// Graphviz's own types.
struct Agraph_s;  // NOLINT(readability-identifier-naming)
struct GVC_s;     // NOLINT(readability-identifier-naming)

namespace mxviz::layout {

inline constexpr double kPointsPerInch = 72;

struct GraphvizCloser {
  void operator()(Agraph_s* graph) const;
};
using GraphvizGraph = std::unique_ptr<Agraph_s, GraphvizCloser>;

// The layout of a graph, which must outlive it. Throws Failure when Graphviz fails.
class GraphvizLayout {
 public:
  enum class Engine : uint8_t {
    dot,     // loads no plug-in, so it cannot measure text or render
    placed,  // keeps the positions that the graph gives
  };
  GraphvizLayout(Agraph_s* graph, Engine engine);
  GraphvizLayout(const GraphvizLayout&) = delete;
  GraphvizLayout& operator=(const GraphvizLayout&) = delete;
  ~GraphvizLayout();

 private:
  Agraph_s* graph_;
  GVC_s* context_;
};

GVC_s* graphviz_context(GraphvizLayout::Engine engine);

// What Graphviz has warned of since the last call, each once.
Findings take_graphviz_warnings();

// Both throw Failure, with those warnings as its notes. `job` completes "Graphviz could not".
[[noreturn]] void fail_with_graphviz_warnings(Finding finding);
[[noreturn]] void fail_in_graphviz(std::string_view job);

}  // namespace mxviz::layout
