// Places a band with Graphviz's dot. The rows are given and edges are routed later, so dot only orders and spaces.
#include <graphviz/gvc.h>

#include <map>
#include <string>

#include "base/graph/disjoint_sets.h"
#include "picture/layout/band.h"
#include "picture/layout/graphviz.h"

namespace mxviz::layout {
namespace {

constexpr size_t kMostRememberedBands = 4096;
constexpr int kCreate = 1;  // the last argument of agsubg, agnode and agedge

// These two copy their text, because Graphviz's older headers take it as `char*`.
Agsym_t* declare(Agraph_t* graph, int kind, std::string name, std::string value) {
  return agattr(graph, kind, name.data(), value.data());
}

void set(void* object, Agsym_t* attribute, std::string value) { agxset(object, attribute, value.data()); }

// 36 points are "5000e-4" inches. It has no decimal point, so no locale can change how it is read.
std::string in_inches(uint32_t points) { return std::to_string(uint64_t{points} * 10000 / 72) + "e-4"; }

// Which items dot must be told the row of, by a subgraph. Subgraphs are slow, and links alone give a connected band its
// rows. So only the inherited items, and one item of each further component, are tied to the first item of their row.
std::vector<bool> tied_to_their_rows(const Band& band) {
  DisjointSets components(band.items.size());
  for (const Link& link : band.links) components.join(link.from, link.to);

  std::vector<bool> is_tied(band.items.size());
  uint32_t first_in_row = 0;
  for (uint32_t item = 1; item < band.items.size(); ++item) {
    if (band.items[item].row != band.items[first_in_row].row) {
      first_in_row = item;
      continue;
    }
    const bool was_apart = components.join(first_in_row, item);
    if (was_apart || item < band.inherited) {
      is_tied[first_in_row] = true;
      is_tied[item] = true;
    }
  }
  return is_tied;
}

void ask_only_for_positions(Agraph_t* graph) {
  declare(graph, AGRAPH, "splines", "none");
  declare(graph, AGRAPH, "nodesep", "0");
  declare(graph, AGNODE, "label", "");
  declare(graph, AGNODE, "shape", "box");
  declare(graph, AGNODE, "fixedsize", "true");
}

std::vector<Agnode_t*> add_nodes(Agraph_t* graph, const Band& band) {
  Agsym_t* rank = declare(graph, AGRAPH, "rank", "");
  Agsym_t* width = declare(graph, AGNODE, "width", "1");
  const std::vector<bool> is_tied = tied_to_their_rows(band);

  std::vector<Agnode_t*> nodes;
  Agraph_t* row = nullptr;
  for (size_t index = 0; index < band.items.size(); ++index) {
    const Item& item = band.items[index];
    const bool starts_row = index == 0 || item.row != band.items[index - 1].row;
    if (starts_row && is_tied[index]) {
      std::string name = "row" + std::to_string(item.row);
      row = agsubg(graph, name.data(), kCreate);
      set(row, rank, "same");
    }

    Agnode_t* node = agnode(is_tied[index] ? row : graph, nullptr, kCreate);
    set(node, width, in_inches(item.width));
    nodes.push_back(node);
  }
  return nodes;
}

void add_edges(Agraph_t* graph, const Band& band, const std::vector<Agnode_t*>& nodes) {
  Agsym_t* weight = declare(graph, AGEDGE, "weight", "1");
  for (const Link& link : band.links) {
    Agedge_t* edge = agedge(graph, nodes[link.from], nodes[link.to], nullptr, kCreate);
    set(edge, weight, std::to_string(link.stiffness));
  }

  // dot keeps an edge within a row pointing right, so these fix the order.
  for (size_t item = 1; item < band.inherited; ++item) agedge(graph, nodes[item - 1], nodes[item], nullptr, kCreate);
}

std::vector<double> run_dot(const Band& band) {
  std::string name = "band";
  const GraphvizGraph graph(agopen(name.data(), Agdirected, nullptr));
  ask_only_for_positions(graph.get());
  const std::vector<Agnode_t*> nodes = add_nodes(graph.get(), band);
  add_edges(graph.get(), band, nodes);

  const GraphvizLayout layout(graph.get(), GraphvizLayout::Engine::dot);
  std::vector<double> centres;
  centres.reserve(nodes.size());
  for (Agnode_t* node : nodes) centres.push_back(ND_coord(node).x);
  return centres;
}

}  // namespace

std::vector<double> place_with_dot(const Band& band) {
  static std::map<Band, std::vector<double>> remembered;
  const auto known = remembered.find(band);
  if (known != remembered.end()) return known->second;

  std::vector<double> centres = run_dot(band);
  if (remembered.size() == kMostRememberedBands) remembered.clear();
  remembered.emplace(band, centres);
  return centres;
}

}  // namespace mxviz::layout
