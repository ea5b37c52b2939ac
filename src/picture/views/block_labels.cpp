#include "picture/views/block_labels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/infer/held_arrays.h"
#include "analysis/structure/names.h"
#include "base/graph/operator.h"
#include "picture/views/idioms.h"
#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;
using Nodes = std::span<const NodeId>;

// How much an operator of this family says about a block. Lower says more.
int prominence(Family family) {
  switch (family) {
    case Family::layer:
      return 0;
    case Family::detection:
    case Family::control:
    case Family::loss:
    case Family::unknown:
      return 1;
    case Family::pooling:
      return 2;
    case Family::normalisation:
    case Family::activation:
      return 3;
    case Family::reshaping:
    case Family::source:
      return 5;
    default:
      return 4;
  }
}

struct Tally {
  std::string title;
  Family family;
  size_t count = 0;
};

// The kinds of operator in a block, the most telling first.
std::vector<Tally> main_operators(const Graph& graph, Nodes nodes) {
  std::vector<Tally> tallies;
  std::unordered_map<std::string, size_t> index_of;
  for (const NodeId id : nodes) {
    const auto [entry, is_new] = index_of.emplace(title_of(graph[id]), tallies.size());
    if (is_new) tallies.push_back({.title = entry->first, .family = graph[id].family});
    ++tallies[entry->second].count;
  }
  std::ranges::sort(tallies, {}, [](const Tally& tally) {
    return std::tuple(prominence(tally.family), -static_cast<int64_t>(tally.count), std::string_view(tally.title));
  });
  return tallies;
}

// "3 Convolution, 3 BatchNorm, 4 more"
std::string contents_line(const std::vector<Tally>& tallies, size_t operators) {
  constexpr size_t kRoom = 32;
  std::string line;
  for (const Tally& tally : tallies) {
    const std::string text = tally.count == 1 ? tally.title : fmt::format("{} {}", tally.count, tally.title);
    if (!line.empty() && line.size() + text.size() > kRoom) return fmt::format("{}, {} more", line, operators);
    line += (line.empty() ? "" : ", ") + text;
    operators -= tally.count;
  }
  return line;
}

// "Convolution + BatchNorm + ReLU"
std::string chain_title(const Graph& graph, Nodes nodes) {
  constexpr size_t kRoom = 36;
  std::vector<std::string> titles;
  for (size_t begin = 0, end = 0; begin < nodes.size(); begin = end) {
    const std::string title = title_of(graph[nodes[begin]]);
    while (end < nodes.size() && title_of(graph[nodes[end]]) == title) ++end;
    titles.push_back(end - begin == 1 ? title : fmt::format("{} {}", end - begin, title));
  }
  std::string title = fmt::to_string(fmt::join(titles, " + "));
  return title.size() <= kRoom ? title : "";
}

NodeId main_node(const Graph& graph, Nodes nodes) {
  return *std::ranges::min_element(nodes, {}, [&](NodeId id) { return prominence(graph[id].family); });
}

// "unit2 … unit6", without what the second name shares with the first.
std::string name_range(std::string_view first, std::string_view last, std::string_view scope) {
  if (first == last) return short_name(first, scope);
  return fmt::format("{} … {}", short_name(structure::layer_name(first), scope),
                     short_name(structure::layer_name(last), first));
}

bool has_own_scope(const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  return !structure::is_within(tree[block.parent].scope, block.scope);
}

// By its own scope if it has one, and otherwise by its first and last layers.
std::string siblings_name(const Graph& graph, const BlockTree& tree, BlockId first, BlockId last,
                          std::string_view scope) {
  const bool scoped = tree[first].kind != Block::Kind::node && !structure::is_within(scope, tree[first].scope) &&
                      !structure::is_within(scope, tree[last].scope);
  if (scoped && (first == last ? has_own_scope(tree, first) : tree[first].scope != tree[last].scope)) {
    return name_range(tree[first].scope, tree[last].scope, scope);
  }
  const Nodes nodes = tree.nodes(first, last);
  const bool has_layers = tree[first].layers > 0 && tree[last].layers > 0;
  const auto names_it = [&](NodeId id) { return !has_layers || graph[id].family == Family::layer; };
  return name_range(graph[*std::ranges::find_if(nodes, names_it)].name,
                    graph[*std::ranges::find_if(nodes.rbegin(), nodes.rend(), names_it)].name, scope);
}

// What a block is, in a word or two. Empty when it is nothing that has a usual name.
std::string nature_of(const Graph& graph, const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  if (tree[block.parent].kind == Block::Kind::steps) return step_idiom(graph, tree.nodes(id));
  if (block.kind == Block::Kind::scope || block.kind == Block::Kind::section) return "";
  if (!block.is_repeat()) return unit_idiom(graph, tree, id);
  const std::string each = unit_idiom(graph, tree, block.children.front());
  return each.empty() ? "" : fmt::format("{} × {}", block.children.size(), each);
}

std::string plain_word_for(const BlockTree& tree, BlockId id) {
  if (tree[tree[id].parent].kind == Block::Kind::branches) return "branch";
  return tree[id].kind == Block::Kind::section ? fmt::format("{} operators", tree[id].operators) : "block";
}

std::string stretch_tooltip(const Graph& graph, Nodes nodes) {
  return fmt::format("{} operators, from {} to {}", nodes.size(), graph[nodes.front()].name, graph[nodes.back()].name);
}

std::string weights_and_result(const Subject& subject, Nodes nodes, bool with_result) {
  const double parameters = parameter_count(subject, nodes);
  std::vector<std::string> facts;
  if (parameters > 0) facts.push_back(rounded_count(parameters) + (parameters == 1 ? " parameter" : " parameters"));
  const Shape& result = subject.facts()[{nodes.back(), 0}].shape;
  if (result.has_rank() && with_result) facts.push_back("out " + result.str());
  return fmt::to_string(fmt::join(facts, ", "));
}

bool reads_as_chain(const Graph& graph, const BlockTree& tree, BlockId id) {
  const Block& block = tree[id];
  if (block.kind == Block::Kind::node || block.kind == Block::Kind::layer) return true;
  const Nodes nodes = tree.nodes(id);
  const auto breaks = [&](NodeId before, NodeId after) {
    return std::ranges::find(graph[after].inputs, before, &TensorRef::node) == graph[after].inputs.end();
  };
  return block.kind == Block::Kind::instance && block.layers <= 1 && nodes.size() <= 4 &&
         std::ranges::adjacent_find(nodes, breaks) == nodes.end();
}

// A chain reads as its main operator, with the others named in the title or below it.
void describe_chain(const Subject& subject, Nodes nodes, bool with_settings, Box& box) {
  const Graph& graph = subject.graph();
  const NodeId main = main_node(graph, nodes);
  box.title = chain_title(graph, nodes);
  const auto detail_of = [&](NodeId id) { return graph[id].rule ? graph[id].rule->detail() : ""; };
  const auto has_detail = [&](NodeId id) { return !detail_of(id).empty(); };
  // It must be plain whose settings these are.
  if (with_settings && (graph[main].family == Family::layer || std::ranges::count_if(nodes, has_detail) == 1))
    box.detail = detail_of(main);
  if (!box.title.empty()) return;
  box.title = title_of(graph[main]);
  std::vector<NodeId> others(nodes.begin(), nodes.end());
  std::erase(others, main);
  if (!others.empty()) box.notes.push_back("with " + contents_line(main_operators(graph, others), others.size()));
}

void describe_block(const Subject& subject, const BlockTree& tree, BlockId id, Box& box) {
  const Nodes nodes = tree.nodes(id);
  box.title = nature_of(subject.graph(), tree, id);
  const std::string contents = contents_line(main_operators(subject.graph(), nodes), nodes.size());
  box.notes.push_back(box.count > 1 ? "each " + contents : contents);
  if (!box.title.empty()) return;
  if (!has_own_scope(tree, id)) {
    box.title = plain_word_for(tree, id);
  } else if (box.count == 1) {
    box.title = std::exchange(box.name, "");
  } else {
    box.title = short_name(tree[id].scope, tree[tree[id].parent].scope);
    box.title.erase(std::max<size_t>(box.title.find_last_not_of("0123456789") + 1, 1));
  }
}

}  // namespace

double parameter_count(const Subject& subject, Nodes nodes) {
  HeldArrays arrays(subject.graph(), subject.facts());
  double total = 0;
  const auto add = [&](NodeId id) {
    const Dim count = arrays.count(id, subject.role(id)).parameters;
    total += count.is_number() ? static_cast<double>(count.number()) : std::nan("");
  };
  for (const NodeId id : nodes) {
    if (subject.role(id) == Role::operation) add(id);
    for (const TensorRef input : subject.graph()[id].inputs) {
      if (input.present() && subject.is_weight(input.node)) add(input.node);
    }
  }
  return total;
}

std::string rounded_count(double count) {
  if (count < 1000) return fmt::format("{:.0f}", count);
  for (const char unit : std::string_view("KMGT")) {
    count /= 1000;
    if (count < 999.5) return fmt::format("{:.{}f}{}", count, count < 99.95 ? 1 : 0, unit);
  }
  return fmt::format("{:.0f}T", count);
}

Box part_box(const Subject& subject, const BlockTree& tree, const structure::Part& part, std::string_view scope,
             bool with_weights) {
  const Graph& graph = subject.graph();
  const Nodes nodes = tree.nodes(part.first, part.last);
  if (nodes.size() == 1) return operator_box(subject, nodes.front(), scope, with_weights);

  // A closed repeat is the run of all its instances.
  const Block& whole = tree[part.first];
  const bool is_whole_repeat = part.count == 1 && whole.is_repeat();
  const BlockId first = is_whole_repeat ? whole.children.front() : part.first;
  const BlockId last = is_whole_repeat ? whole.children.back() : part.last;
  const Block& repeat = tree[tree[first].parent];
  Box box{.kind = Box::Kind::block,
          .family = graph[main_node(graph, nodes)].family,
          .name = siblings_name(graph, tree, first, last, scope),
          .tooltip = stretch_tooltip(graph, nodes),
          .count = is_whole_repeat ? static_cast<uint32_t>(whole.children.size()) : part.count};
  const bool varies = box.count > 1 && repeat.varies;
  const bool side_by_side = box.count > 1 && repeat.kind == Block::Kind::branches;
  // The first step of a loop may lack some of the others' operators.
  const BlockId typical = box.count > 2 && first == repeat.children.front() ? repeat.children[1] : first;
  const bool is_chain = reads_as_chain(graph, tree, typical);
  if (is_chain) {
    describe_chain(subject, tree.nodes(typical), !varies, box);
    if (box.count == 1) box.name = short_name(graph[main_node(graph, nodes)].name, scope);
  } else {
    describe_block(subject, tree, typical, box);
  }
  if (side_by_side) box.detail += box.detail.empty() ? "side by side" : ", side by side";
  if (varies) box.detail += box.detail.empty() ? "settings vary" : ", settings vary";
  const bool with_result = !side_by_side && whole.kind != Block::Kind::section && (!is_chain || box.count > 1);
  if (std::string line = weights_and_result(subject, nodes, with_result); !line.empty()) box.notes.push_back(line);
  for (const NodeId id : nodes) box.mark = std::max(box.mark, mark_of(subject.fault(id)));
  return box;
}

Box stretch_box(const Subject& subject, Nodes nodes, std::string_view scope) {
  const Graph& graph = subject.graph();
  const Node& main = graph[main_node(graph, nodes)];
  Box box{.kind = Box::Kind::block,
          .family = main.family,
          .name = short_name(main.name, scope),
          .tooltip = stretch_tooltip(graph, nodes)};
  describe_chain(subject, nodes, true, box);
  if (std::string line = weights_and_result(subject, nodes, false); !line.empty()) box.notes.push_back(line);
  return box;
}

std::vector<std::string> contents_of(const Subject& subject, Nodes nodes) {
  return {contents_line(main_operators(subject.graph(), nodes), nodes.size()),
          weights_and_result(subject, nodes, false)};
}

Group frame_group(const Subject& subject, const BlockTree& tree, const structure::Frame& frame,
                  std::string_view scope) {
  const Block& block = tree[frame.block];
  std::vector<std::string> words;
  const bool drops_prefix = scope_inside(subject.graph(), tree, frame.block, scope) != scope;
  const bool names_more = has_own_scope(tree, frame.block) && !structure::is_within(scope, block.scope);
  if (drops_prefix || names_more) words.push_back(short_name(block.scope, scope));
  if (std::string nature = nature_of(subject.graph(), tree, frame.block); !nature.empty()) words.push_back(nature);
  if (words.empty()) words.push_back(plain_word_for(tree, frame.block));
  if (frame.position > 0) words.back() += fmt::format(", {} of {}", frame.position, tree[block.parent].children.size());
  return {.title = words.front(), .detail = words.size() > 1 ? words.back() : "", .tooltip = block.scope};
}

}  // namespace mxviz::views
