// Graphviz in this process: owners for its objects, and its messages as findings.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/diag/finding.h"

struct Agraph_s;
struct GVC_s;

namespace mxviz::layout {

inline constexpr double kPointsPerInch = 72;

struct GraphvizCloser {
  void operator()(Agraph_s* graph) const;
};
using GraphvizGraph = std::unique_ptr<Agraph_s, GraphvizCloser>;

GraphvizGraph parse_dot(const std::string& source);
void set_graph_attribute(Agraph_s* graph, std::string key, std::string value);

// The layout of a graph, which must outlive it. Each member throws Failure when Graphviz fails.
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

  std::string render(const char* format) const;
  // Draws with a cairo context, and finishes its surface.
  void draw_pdf(void* cairo) const;

 private:
  Agraph_s* graph_;
  GVC_s* context_;
};

// What Graphviz has warned of since the last call, each once.
Findings take_graphviz_warnings();

}  // namespace mxviz::layout
