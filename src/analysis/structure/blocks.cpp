#include "analysis/structure/blocks.h"

#include <algorithm>
#include <array>
#include <functional>

#include "analysis/structure/finders.h"
#include "analysis/structure/names.h"
#include "base/graph/operator.h"

namespace mxviz::structure {
namespace {

struct Pass {
  Groupings (*find)(const Search&);
  int rounds;  // blocks of one kind may nest this deep
};

// From the strongest evidence to the weakest.
constexpr std::array<Pass, 8> kPasses{{{find_branches, 1},
                                       {find_steps, 1},
                                       {find_units, 5},
                                       {find_layers, 1},
                                       {find_sequences, 3},
                                       {find_scopes, 1},
                                       {find_varying_sequences, 2},
                                       {find_sections, 12}}};
constexpr size_t kLayersPass = 3, kScopesPass = 5, kSectionsPass = 7;
constexpr size_t kFewestLoneOperators = 4;  // in a repeat; fewer are clearer one by one
constexpr int kDeepestSearch = 12;          // below this, only sections are made

size_t first_pass_inside(Block::Kind kind) {
  if (kind == Block::Kind::unit) return kLayersPass;
  if (kind == Block::Kind::section) return kSectionsPass;
  return kind == Block::Kind::scope ? kScopesPass : kPasses.size();
}

uint64_t hash_text(std::string_view text) { return std::hash<std::string_view>{}(text); }

uint64_t outline_of(const Node& node) {
  uint64_t hash = mix(hash_text(node.op), hash_text(node.rule ? node.rule->title() : ""));
  for (const Subgraph& body : node.subgraphs) {
    for (NodeId id = 0; id < body.graph->size(); ++id) hash = mix(hash, hash_text((*body.graph)[id].op));
  }
  return hash;
}

uint64_t settings_of(const Graph& graph, const Node& node) {
  uint64_t hash = 0;
  for (const Attribute& attribute : node.attributes) {
    if (!attribute.name.starts_with("__")) hash += mix(hash_text(attribute.name), hash_text(to_text(attribute.value)));
  }
  for (const Subgraph& body : node.subgraphs) {
    for (NodeId id = 0; id < body.graph->size(); ++id) {
      if (!(*body.graph)[id].is_variable()) hash = mix(hash, settings_of(*body.graph, (*body.graph)[id]));
    }
  }
  // In ONNX, only the weights say how many filters there are.
  if (graph.dialect() == Dialect::onnx && node.family == Family::layer && node.inputs.size() > 1 &&
      node.inputs[1].present()) {
    const std::optional<Array>& weight = graph[node.inputs[1].node].value;
    if (weight && !weight->dims().empty()) hash = mix(hash, weight->dims().front());
  }
  return hash;
}

Block block_of(const Graph& graph, const Node& node) {
  if (node.is_variable()) return {};
  const uint64_t outline = outline_of(node);
  return {.scope = std::string(scope_of(node)),
          .operators = 1,
          .layers = node.family == Family::layer ? 1U : 0U,
          .outline = outline,
          .signature = mix(outline, settings_of(graph, node))};
}

// Runs the passes over the whole graph, and the later ones again inside each block that they find.
class TreeBuilder {
 public:
  TreeBuilder(const Graph& graph, std::vector<Block>& blocks) : graph_(graph), blocks_(blocks) {}

  BlockId build() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      blocks_.push_back(block_of(graph_, graph_[id]));
      layers_ += blocks_.back().layers;
    }
    Flow flow = flow_of(graph_, blocks_);
    std::vector<BlockId> operators;
    for (const Item& item : flow) {
      if (!item.is_source()) operators.push_back(item.block);
    }
    const BlockId root = add(Block::Kind::root, operators);
    jobs_.push_back({.block = root, .flow = std::move(flow)});
    while (!jobs_.empty()) {
      Job job = std::move(jobs_.back());
      jobs_.pop_back();
      arrange(job);
    }
    return root;
  }

 private:
  struct Job {
    BlockId block;
    Flow flow;
    size_t first_pass = 0;
    int depth = 0;
  };

  void arrange(Job& job) {
    for (size_t pass = job.depth < kDeepestSearch ? job.first_pass : kSectionsPass; pass < kPasses.size(); ++pass) {
      for (int round = 0; round < kPasses.at(pass).rounds; ++round) {
        if (!apply(kPasses.at(pass), job)) break;
      }
    }
    blocks_[job.block].children.clear();
    for (const Item& item : job.flow) {
      if (!item.is_source()) blocks_[job.block].children.push_back(item.block);
    }
  }

  bool apply(const Pass& pass, Job& job) {
    const Search search{.graph = graph_, .blocks = blocks_, .flow = job.flow, .whole = job.block, .layers = layers_};
    const size_t items = search.size() - search.first();
    if (items < 2) return false;
    Groupings groups = pass.find(search);
    std::erase_if(groups, [&](const Grouping& group) {
      const Positions& first = group.instances.front();
      const bool is_lone_operator = first.size() == 1 && search.block(first.front()).operators == 1;
      return first.size() == items || (is_lone_operator && group.instances.size() < kFewestLoneOperators);
    });
    if (groups.empty()) return false;
    std::vector<BlockId> merged(job.flow.size(), kNoBlock);
    for (const Grouping& group : groups) {
      const BlockId id = group.instances.size() == 1
                             ? add_group(group.kind, group.instances.front(), job, first_pass_inside(group.kind))
                             : add_repeat(group, job);
      for (const Positions& instance : group.instances) {
        for (const Position at : instance) merged[at] = id;
      }
    }
    job.flow = contracted(job.flow, merged, blocks_);
    return true;
  }

  BlockId add(Block::Kind kind, std::vector<BlockId> children) {
    Block block{.kind = kind, .children = std::move(children)};
    std::vector<Vote> votes;
    for (const BlockId id : block.children) {
      block.operators += blocks_[id].operators;
      block.layers += blocks_[id].layers;
      votes.push_back({.scope = blocks_[id].scope, .weight = blocks_[id].operators});
    }
    block.scope = prevailing_scope(votes);
    blocks_.push_back(std::move(block));
    return static_cast<BlockId>(blocks_.size() - 1);
  }

  BlockId add_group(Block::Kind kind, const Positions& members, const Job& job, size_t inner_pass) {
    if (members.size() == 1) return job.flow[members.front()].block;
    std::vector<BlockId> children;
    for (const Position at : members) children.push_back(job.flow[at].block);
    const BlockId id = add(kind, std::move(children));
    for (const Position at : members) {
      for (const Position input : job.flow[at].inputs)
        blocks_[id].entries += std::ranges::binary_search(members, input) ? 0 : 1;
    }
    blocks_[id].outline = fingerprint(job.flow, members, blocks_, &Block::outline);
    blocks_[id].signature = fingerprint(job.flow, members, blocks_, &Block::signature);
    if (members.size() > 2 && inner_pass < kPasses.size()) {
      jobs_.push_back(
          {.block = id, .flow = excerpt(job.flow, members), .first_pass = inner_pass, .depth = job.depth + 1});
    }
    return id;
  }

  BlockId add_repeat(Grouping group, const Job& job) {
    if (group.kind == Block::Kind::branches) {  // in the order of the file
      std::ranges::sort(group.instances, {}, [&](const Positions& members) { return job.flow[members.back()].block; });
    }
    std::vector<BlockId> instances;
    for (const Positions& members : group.instances) {
      const bool is_cell = group.kind == Block::Kind::steps && members.size() <= kMostChildren;
      instances.push_back(add_group(Block::Kind::instance, members, job, is_cell ? kLayersPass : 0));
    }
    const BlockId id = add(group.kind, std::move(instances));
    Block& repeat = blocks_[id];
    const uint64_t first_settings = compared_settings(group.kind, repeat.children.front());
    for (const BlockId child : repeat.children) {
      repeat.outline = mix(repeat.outline, blocks_[child].outline);
      repeat.signature = mix(repeat.signature, blocks_[child].signature);
      repeat.varies |= compared_settings(group.kind, child) != first_settings;
    }
    return id;
  }

  // Time steps differ anyway in what they slice and how they start, so only their layers are compared.
  uint64_t compared_settings(Block::Kind repeat, BlockId id) const {
    const Block& instance = blocks_[id];
    if (repeat != Block::Kind::steps || instance.children.empty()) return instance.signature;
    uint64_t hash = 0;
    for (const BlockId child : instance.children) hash += blocks_[child].layers > 0 ? blocks_[child].signature : 0;
    return hash;
  }

  const Graph& graph_;
  std::vector<Block>& blocks_;
  uint32_t layers_ = 0;
  std::vector<Job> jobs_;
};

}  // namespace

Position Search::first() const {
  return static_cast<Position>(std::ranges::partition_point(flow, &Item::is_source) - flow.begin());
}

BlockTree::BlockTree(const Graph& graph) {
  root_ = TreeBuilder(graph, blocks_).build();
  starts_.resize(blocks_.size());
  std::vector<BlockId> stack{root_};
  while (!stack.empty()) {
    const BlockId id = stack.back();
    stack.pop_back();
    starts_[id] = static_cast<uint32_t>(order_.size());
    if (blocks_[id].kind == Block::Kind::node) order_.push_back(id);
    for (const BlockId child : blocks_[id].children) blocks_[child].parent = id;
    stack.insert(stack.end(), blocks_[id].children.rbegin(), blocks_[id].children.rend());
  }
}

std::span<const NodeId> BlockTree::nodes(BlockId first, BlockId last) const {
  return std::span(order_).subspan(starts_[first], starts_[last] + blocks_[last].operators - starts_[first]);
}

bool BlockTree::holds(BlockId id, NodeId node) const {
  return blocks_[node].operators > 0 && starts_[node] >= starts_[id] &&
         starts_[node] < starts_[id] + blocks_[id].operators;
}

}  // namespace mxviz::structure
