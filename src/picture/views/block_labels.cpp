#include "picture/views/block_labels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "analysis/infer/held_arrays.h"
#include "analysis/structure/names.h"
#include "picture/views/block_contents.h"
#include "picture/views/block_names.h"
#include "picture/views/block_summary.h"
#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;

// The siblings that one box stands for. For a closed repeat, those are all its instances.
struct Siblings {
  BlockId first;
  BlockId last;
  uint32_t count;
};

Siblings siblings_in(const BlockTree& tree, const structure::Part& part) {
  const Block& block = tree[part.first];
  const bool is_whole_repeat = part.count == 1 && block.is_repeat();
  if (!is_whole_repeat) return {.first = part.first, .last = part.last, .count = part.count};
  return {.first = block.children.front(),
          .last = block.children.back(),
          .count = static_cast<uint32_t>(block.children.size())};
}

// The one that the box describes. The first step of a loop may lack some of the others' operators.
BlockId typical_of(const BlockTree& tree, const Siblings& siblings) {
  const std::vector<BlockId>& all = tree.parent_of(siblings.first).children;
  const bool skips_first = siblings.count > 2 && siblings.first == all.front();
  return skips_first ? all[1] : siblings.first;
}

// Whether each operator reads the one before it.
bool is_straight_line(const Graph& graph, std::span<const NodeId> nodes) {
  for (size_t index = 1; index < nodes.size(); ++index) {
    const std::vector<TensorRef>& inputs = graph[nodes[index]].inputs;
    if (std::ranges::find(inputs, nodes[index - 1], &TensorRef::node) == inputs.end()) return false;
  }
  return true;
}

bool is_short_chain(const Graph& graph, const BlockTree& tree, BlockId id) {
  constexpr size_t kLongestChain = 4;
  const Block& block = tree[id];
  if (block.kind == Block::Kind::node || block.kind == Block::Kind::layer) return true;
  const bool is_small = block.layers <= 1 && block.operators <= kLongestChain;
  return block.kind == Block::Kind::instance && is_small && is_straight_line(graph, tree.nodes(id));
}

std::string operators_tooltip(const Graph& graph, std::span<const NodeId> nodes) {
  return fmt::format("{} operators, from {} to {}\n{}", nodes.size(), graph[nodes.front()].name,
                     graph[nodes.back()].name, contents_line(graph, nodes));
}

// "14.0K parameters, out 1×16×8×8", as far as that is known.
std::string size_line(const Subject& subject, std::span<const NodeId> nodes, bool with_result) {
  std::vector<std::string> phrases;
  const double parameters = parameter_count(subject, nodes);
  if (parameters > 0) phrases.push_back(rounded_count(parameters) + (parameters == 1 ? " parameter" : " parameters"));

  const Shape& result = subject.facts()[{nodes.back(), 0}].shape;
  if (with_result && result.has_rank()) phrases.push_back("out " + result.str());
  return fmt::to_string(fmt::join(phrases, ", "));
}

// Whether nothing outside reads any but the last operator's first output. In a repeat, the last instance counts.
bool has_one_result_tensor(const Subject& subject, const BlockTree& tree, const structure::Part& part,
                           std::span<const NodeId> nodes) {
  if (part.count > 1 || tree[part.first].is_repeat()) return true;
  const Graph& graph = subject.graph();
  std::unordered_map<TensorRef, size_t> readers_inside;
  for (const NodeId id : nodes) {
    for (const TensorRef input : graph[id].inputs) ++readers_inside[input];
  }
  return std::ranges::all_of(nodes.first(nodes.size() - 1),
                             [&](NodeId id) { return subject.readers({.node = id}) == readers_inside[{.node = id}]; });
}

void add_note(Box& box, std::string note) {
  if (!note.empty()) box.notes.push_back(std::move(note));
}

void add_detail(Box& box, std::string_view words) {
  if (!box.detail.empty()) box.detail += ", ";
  box.detail += words;
}

// The settings of the chain's main operator, if the reader can tell whose they are.
std::string chain_detail(const Graph& graph, std::span<const NodeId> nodes) {
  const Node& main = graph[main_node(graph, nodes)];
  const auto shows_settings = [&](NodeId id) { return !detail_of(graph[id]).empty(); };
  const bool is_clear = main.family == Family::layer || std::ranges::count_if(nodes, shows_settings) == 1;
  return is_clear ? detail_of(main) : "";
}

// A chain has all its operators in the title. If they do not fit, the main one is there and the others are below.
void describe_chain(const Graph& graph, std::span<const NodeId> nodes, bool with_settings, Box& box) {
  if (with_settings) box.detail = chain_detail(graph, nodes);
  box.title = chain_title(graph, nodes);
  if (!box.title.empty()) return;

  const NodeId main = main_node(graph, nodes);
  box.title = title_of(graph[main]);
  std::vector<NodeId> others(nodes.begin(), nodes.end());
  std::erase(others, main);
  if (!others.empty()) box.notes.push_back("with " + contents_line(graph, others));
}

// "unit" for unit2. A name that is all digits keeps the first.
std::string without_number(const std::string& name) {
  const size_t length = name.find_last_not_of("0123456789") + 1;
  return name.substr(0, std::max<size_t>(length, 1));
}

// "unit" for unit1 to unit6. Empty if the instances of the repeat differ in more than that.
std::string name_of_instances(const BlockTree& tree, const Block& repeat) {
  const auto name_of = [&](BlockId id) { return without_number(short_name(tree[id].scope, repeat.scope)); };
  const std::string name = name_of(repeat.children.front());
  return name == name_of(repeat.children.back()) ? name : "";
}

// The title is the block's idiom, or else its name in the model, or else what it is made of.
void describe_block(const Subject& subject, const BlockTree& tree, BlockId id, Box& box) {
  box.title = idiom_of(subject, tree, id);
  if (!box.title.empty()) return;

  const std::string summary = summary_of(subject, tree, id);
  const std::string common_name = box.count > 1 ? name_of_instances(tree, tree.parent_of(id)) : "";
  if (!has_own_scope(tree, id) || (box.count > 1 && common_name.empty())) {
    const bool is_list = summary.find(' ') != std::string::npos;
    box.title = box.count > 1 && is_list ? fmt::format("({})", summary) : summary;
    return;
  }

  if (box.count == 1) {
    box.title = std::exchange(box.name, "");
    box.detail = summary;
  } else {
    box.title = common_name;
    box.notes.push_back("each " + summary);
  }
}

// Without the hidden ones, unless all are hidden.
std::vector<NodeId> in_sight(const Subject& subject, std::span<const NodeId> nodes) {
  std::vector<NodeId> shown(nodes.begin(), nodes.end());
  std::erase_if(shown, [&](NodeId id) { return subject.is_hidden(id); });
  if (shown.empty()) shown.assign(nodes.begin(), nodes.end());
  return shown;
}

}  // namespace

double parameter_count(const Subject& subject, std::span<const NodeId> nodes) {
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
    const int decimals = count < 99.95 ? 1 : 0;
    if (count < 999.5) return fmt::format("{:.{}f}{}", count, decimals, unit);
  }
  return fmt::format("{:.0f}T", count);
}

bool is_titled_by_operators(const Subject& subject, const BlockTree& tree, const structure::Part& part) {
  const BlockId typical = typical_of(tree, siblings_in(tree, part));
  if (is_short_chain(subject.graph(), tree, typical)) return true;
  return idiom_of(subject, tree, typical).empty() && !has_own_scope(tree, typical);
}

std::vector<NodeId> drawn_nodes(const Subject& subject, const BlockTree& tree, const structure::Part& part) {
  const std::span<const NodeId> nodes = tree.nodes(part.first, part.last);
  const Block& block = tree[part.first];
  const bool is_loose = block.kind == Block::Kind::layer || block.kind == Block::Kind::glue;
  if (part.count > 1 || !is_loose) return {nodes.begin(), nodes.end()};

  // A hidden operator between two that are drawn stays in their box.
  const auto is_drawn = [&](NodeId id) { return !subject.is_hidden(id); };
  const auto first = std::ranges::find_if(nodes, is_drawn);
  if (first == nodes.end()) return {nodes.begin(), nodes.end()};
  return {first, std::ranges::find_if(nodes.rbegin(), nodes.rend(), is_drawn).base()};
}

Box part_box(const Subject& subject, const BlockTree& tree, const structure::Part& part, std::string_view scope,
             bool with_weights) {
  const Graph& graph = subject.graph();
  const std::vector<NodeId> nodes = drawn_nodes(subject, tree, part);
  if (nodes.size() == 1) return operator_box(subject, nodes.front(), scope, with_weights);

  const Siblings siblings = siblings_in(tree, part);
  const Node& main = graph[main_node(graph, nodes)];
  Box box{.kind = Box::Kind::block,
          .family = main.family,
          .name = siblings_name(graph, tree, siblings.first, siblings.last, scope),
          .tooltip = operators_tooltip(graph, nodes),
          .count = siblings.count};
  for (const NodeId id : nodes) box.mark = std::max(box.mark, mark_of(subject.fault(id)));

  const bool is_stack = siblings.count > 1;
  const Block& around = tree.parent_of(siblings.first);
  const bool varies = is_stack && around.varies;
  const bool is_side_by_side = is_stack && around.kind == Block::Kind::branches;
  const BlockId typical = typical_of(tree, siblings);
  const bool is_chain = is_short_chain(graph, tree, typical);
  const bool is_single_chain = is_chain && !is_stack;

  if (is_chain) {
    describe_chain(graph, in_sight(subject, tree.nodes(typical)), /*with_settings=*/!varies, box);
  } else {
    describe_block(subject, tree, typical, box);
  }
  if (tree[typical].kind == Block::Kind::glue && idiom_of(subject, tree, typical).empty())
    box.family = Family::reshaping;
  if (is_single_chain) box.name = short_name(main.name, scope);
  if (is_side_by_side) add_detail(box, "side by side");
  if (varies) add_detail(box, "settings vary");

  // A single chain reads like an operator, which shows none.
  const bool has_one_result = !is_side_by_side && has_one_result_tensor(subject, tree, part, nodes);
  add_note(box, size_line(subject, nodes, has_one_result && !is_single_chain));
  return box;
}

Box operators_box(const Subject& subject, std::span<const NodeId> nodes, std::string_view scope) {
  const Graph& graph = subject.graph();
  const Node& main = graph[main_node(graph, nodes)];
  Box box{.kind = Box::Kind::block,
          .family = main.family,
          .name = short_name(main.name, scope),
          .tooltip = operators_tooltip(graph, nodes)};
  describe_chain(graph, nodes, /*with_settings=*/true, box);
  add_note(box, size_line(subject, nodes, /*with_result=*/false));
  return box;
}

std::vector<std::string> contents_of(const Subject& subject, std::span<const NodeId> nodes) {
  return {contents_line(subject.graph(), nodes), size_line(subject, nodes, /*with_result=*/false)};
}

// It has one line or two: "stage1_unit1" and "residual unit, 1 of 4".
Group frame_group(const Subject& subject, const BlockTree& tree, const structure::Frame& frame,
                  std::string_view scope) {
  const Graph& graph = subject.graph();
  const Block& block = tree[frame.block];
  std::vector<std::string> lines;

  const bool shortens_inner_names = scope_inside(graph, tree, frame.block, scope) != scope;
  const bool has_new_scope = has_own_scope(tree, frame.block) && !structure::is_within(scope, block.scope);
  if (shortens_inner_names || has_new_scope) lines.push_back(short_name(block.scope, scope));

  const std::string idiom = idiom_of(subject, tree, frame.block);
  if (!idiom.empty()) lines.push_back(idiom);
  if (lines.empty()) lines.push_back(summary_of(subject, tree, frame.block));

  if (frame.position > 0) {
    lines.back() += fmt::format(", {} of {}", frame.position, tree.parent_of(frame.block).children.size());
  }
  return {.title = lines.front(), .detail = lines.size() > 1 ? lines.back() : "", .tooltip = block.scope};
}

}  // namespace mxviz::views
