#include <graphviz/gvc.h>

#include <map>
#include <string>

#include "base/graph/disjoint_sets.h"
#include "picture/layout/band.h"
#include "picture/layout/graphviz.h"

namespace mxviz::layout {
namespace {

constexpr size_t kMostRememberedBands = 4096;

// Graphviz's older headers take text that they only read as `char*`.
Agsym_t* declare(Agraph_t* graph, int kind, std::string name, std::string value) {
  return agattr(graph, kind, name.data(), value.data());
}

void set(void* object, Agsym_t* attribute, std::string value) { agxset(object, attribute, value.data()); }

// Links alone give a connected band its rows, and subgraphs are slow. So only the ports, and one item of each further
// component, share a subgraph with the first item of their row.
std::vector<bool> tied_to_their_rows(const Band& band) {
  DisjointSets components(band.items.size());
  for (const Link& link : band.links) components.join(link.from, link.to);
  std::vector<bool> is_tied(band.items.size());
  for (uint32_t index = 1, first = 0; index < band.items.size(); ++index) {
    if (band.items[index].row != band.items[first].row) {
      first = index;
    } else if (components.join(first, index) || index < band.ports) {
      is_tied[first] = is_tied[index] = true;
    }
  }
  return is_tied;
}

// Rows are given, and edges are routed later, so dot is left to order and space the items. Inches are written as
// whole numbers with an exponent: no locale changes those.
std::vector<double> run_dot(const Band& band) {
  const GraphvizGraph owner(agopen(std::string("band").data(), Agdirected, nullptr));
  Agraph_t* graph = owner.get();
  declare(graph, AGRAPH, "splines", "none");
  declare(graph, AGRAPH, "nodesep", "0");
  declare(graph, AGNODE, "label", "");
  declare(graph, AGNODE, "shape", "box");
  declare(graph, AGNODE, "fixedsize", "true");
  Agsym_t* rank = declare(graph, AGRAPH, "rank", "");
  Agsym_t* width = declare(graph, AGNODE, "width", "1");
  Agsym_t* weight = declare(graph, AGEDGE, "weight", "1");

  std::vector<Agnode_t*> nodes;
  Agraph_t* row = nullptr;
  const std::vector<bool> is_tied = tied_to_their_rows(band);
  for (size_t index = 0; index < band.items.size(); ++index) {
    const Item& item = band.items[index];
    if (is_tied[index] && (index == 0 || item.row != band.items[index - 1].row)) {
      row = agsubg(graph, ("row" + std::to_string(item.row)).data(), 1);
      set(row, rank, "same");
    }
    nodes.push_back(agnode(is_tied[index] ? row : graph, nullptr, 1));
    set(nodes.back(), width, std::to_string(uint64_t{item.width} * 10000 / 72) + "e-4");
  }
  for (const Link& link : band.links) {
    set(agedge(graph, nodes[link.from], nodes[link.to], nullptr, 1), weight, std::to_string(link.weight));
  }
  for (size_t port = 1; port < band.ports; ++port) agedge(graph, nodes[port - 1], nodes[port], nullptr, 1);

  const GraphvizLayout layout(graph, GraphvizLayout::Engine::dot);
  std::vector<double> centres;
  centres.reserve(nodes.size());
  for (Agnode_t* node : nodes) centres.push_back(ND_coord(node).x);
  return centres;
}

}  // namespace

std::vector<double> place_with_dot(const Band& band) {
  static std::map<Band, std::vector<double>> remembered;
  if (const auto known = remembered.find(band); known != remembered.end()) return known->second;
  if (remembered.size() == kMostRememberedBands) remembered.clear();
  return remembered.emplace(band, run_dot(band)).first->second;
}

}  // namespace mxviz::layout
