#include "analysis/structure/passes.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/structure/finders.h"
#include "analysis/structure/likeness.h"
#include "analysis/structure/names.h"

namespace mxviz::structure {
namespace {

struct Pass {
  Groupings (*find)(const Search&);
  int rounds;  // blocks of one kind may nest this deep
};

// From the strongest evidence to the weakest.
constexpr std::array kPasses = std::to_array<Pass>({
    {.find = find_branches, .rounds = 1},
    {.find = find_steps, .rounds = 1},
    {.find = find_units, .rounds = 5},
    {.find = find_layers, .rounds = 1},
    {.find = find_separables, .rounds = 1},
    {.find = find_sequences, .rounds = 3},
    {.find = find_scopes, .rounds = 1},
    {.find = find_stages, .rounds = 1},
    {.find = find_varying_sequences, .rounds = 2},
    {.find = find_glue, .rounds = 2},
    {.find = find_sections, .rounds = 12},
});

// Indices into kPasses.
constexpr size_t kFirstPass = 0;
constexpr size_t kLayersPass = 3;
constexpr size_t kScopesPass = 6;
constexpr size_t kStagesPass = 7;
constexpr size_t kSectionsPass = 10;
constexpr size_t kNoPass = kPasses.size();

constexpr size_t kFewestLoneOperators = 4;  // in a repeat; fewer are clearer one by one
constexpr int kDeepestSearch = 12;          // in blocks that lie deeper, only sections are made

// Where the search goes on inside a new block. The earlier passes have seen its members already.
size_t first_pass_inside(Block::Kind kind) {
  switch (kind) {
    case Block::Kind::unit:
      return kLayersPass;
    case Block::Kind::scope:
      return kScopesPass;
    case Block::Kind::stage:
      return kStagesPass;
    case Block::Kind::glue:
    case Block::Kind::section:
      return kSectionsPass;
    default:
      return kNoPass;
  }
}

bool is_landmark(Family family) {
  return family == Family::detection || family == Family::loss || family == Family::control ||
         family == Family::unknown;
}

Block block_of_node(const Graph& graph, const Node& node) {
  if (node.is_variable()) return {};
  const uint64_t structure_hash = operator_hash(node);
  return {.scope = std::string(scope_of(node)),
          .operators = 1,
          .layers = node.family == Family::layer ? 1U : 0U,
          .poolings = node.family == Family::pooling ? 1U : 0U,
          .landmarks = is_landmark(node.family) ? 1U : 0U,
          .structure_hash = structure_hash,
          .exact_hash = mix(structure_hash, settings_hash(graph, node))};
}

std::vector<BlockId> blocks_in(const WorkGraph& items) {
  std::vector<BlockId> blocks;
  for (const Item& item : items) {
    if (!item.is_external()) blocks.push_back(item.block);
  }
  return blocks;
}

// Where each edge into the members comes from, ascending.
Positions entries_of(const WorkGraph& items, const Positions& members) {
  Positions entries;
  for (const Position member : members) {
    for (const Position input : items[member].inputs) {
      if (!std::ranges::binary_search(members, input)) entries.push_back(input);
    }
  }
  std::ranges::sort(entries);
  return entries;
}

uint32_t count_exits(const WorkGraph& items, const Positions& members) {
  uint32_t exits = 0;
  for (const Position member : members) {
    for (const Position user : items[member].users) {
      if (!std::ranges::binary_search(members, user)) ++exits;
    }
  }
  return exits;
}

// Whether the members are more than a chain that is entered at its start and left at its end.
bool has_forks(const WorkGraph& items, const Positions& members) {
  for (size_t index = 1; index < members.size(); ++index) {
    const Item& before = items[members[index - 1]];
    const bool is_link = before.has_one_user() && before.users.front() == members[index];
    if (!is_link || items[members[index]].inputs.size() > 1) return true;
  }
  return false;
}

// Whether a sequence is read between its instances, as the levels of a feature pyramid are.
bool is_tapped(const WorkGraph& items, const std::vector<Positions>& instances) {
  for (size_t index = 1; index < instances.size(); ++index) {
    const Item& before = items[instances[index - 1].back()];
    const auto is_in_next = [&](Position user) { return std::ranges::binary_search(instances[index], user); };
    if (before.escapes || !std::ranges::all_of(before.users, is_in_next)) return true;
  }
  return false;
}

Positions all_members(const Grouping& group) {
  Positions members;
  for (const Positions& instance : group.instances) members.insert(members.end(), instance.begin(), instance.end());
  std::ranges::sort(members);
  return members;
}

bool is_worth_a_block(const Search& search, const Grouping& group) {
  const Positions& members = group.instances.front();
  const bool is_everything = members.size() == search.count();
  if (is_everything) return false;

  const bool is_lone_operator = members.size() == 1 && search.block(members.front()).operators == 1;
  const bool is_detection = search.family(members.front()) == Family::detection;  // the anchors of each level
  return !is_lone_operator || is_detection || group.instances.size() >= kFewestLoneOperators;
}

// Runs the passes over the whole graph, and the later ones again inside each block that they find.
class TreeBuilder {
 public:
  explicit TreeBuilder(const Graph& graph) : graph_(graph) {}

  std::vector<Block> build() && {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      blocks_.push_back(block_of_node(graph_, graph_[id]));
      model_layers_ += blocks_.back().layers;
    }

    WorkGraph items = work_graph_of(graph_, blocks_);
    const BlockId root = add_block(Block::Kind::root, blocks_in(items));
    jobs_.push_back({.block = root, .items = std::move(items)});

    while (!jobs_.empty()) {
      Job job = std::move(jobs_.back());
      jobs_.pop_back();
      run_passes(job);
    }
    return std::move(blocks_);
  }

 private:
  // A block whose inside is still to be searched.
  struct Job {
    BlockId block;
    WorkGraph items;
    size_t first_pass = kFirstPass;
    int depth = 0;
  };

  void run_passes(Job& job) {
    const size_t first_pass = job.depth < kDeepestSearch ? job.first_pass : kSectionsPass;
    for (const Pass& pass : std::span(kPasses).subspan(first_pass)) {
      for (int round = 0; round < pass.rounds; ++round) {
        const Groupings groups = find_groups(pass, job);
        if (groups.empty()) break;
        merge_groups(groups, job);
      }
    }
    blocks_[job.block].children = blocks_in(job.items);
  }

  Groupings find_groups(const Pass& pass, const Job& job) const {
    const Search search{
        .graph = graph_, .blocks = blocks_, .items = job.items, .whole = job.block, .model_layers = model_layers_};
    if (search.count() < 2) return {};

    Groupings groups = pass.find(search);
    std::erase_if(groups, [&](const Grouping& group) { return !is_worth_a_block(search, group); });
    return groups;
  }

  // Each group becomes a block, and one item of the job's work graph.
  void merge_groups(const Groupings& groups, Job& job) {
    std::vector<BlockId> new_block_of(job.items.size(), kNoBlock);
    for (const Grouping& group : groups) {
      const bool is_repeat = group.instances.size() > 1;
      const BlockId id = is_repeat ? add_repeat(group, job)
                                   : add_group(group.kind, group.instances.front(), job, first_pass_inside(group.kind));
      for (const Positions& instance : group.instances) {
        for (const Position at : instance) new_block_of[at] = id;
      }
    }
    job.items = contracted(job.items, new_block_of, blocks_);
  }

  BlockId add_block(Block::Kind kind, std::vector<BlockId> children) {
    Block block{.kind = kind, .children = std::move(children)};
    std::vector<Vote> votes;
    for (const BlockId id : block.children) {
      const Block& child = blocks_[id];
      block.operators += child.operators;
      block.layers += child.layers;
      block.poolings += child.poolings;
      block.landmarks += child.landmarks;
      block.hides_forks |= child.hides_forks;
      votes.push_back({.scope = child.scope, .weight = child.operators});
    }
    block.scope = majority_scope(votes);

    blocks_.push_back(std::move(block));
    return static_cast<BlockId>(blocks_.size() - 1);
  }

  // A single member is a block already, and gets no second one around it.
  BlockId add_group(Block::Kind kind, const Positions& members, const Job& job, size_t inner_pass) {
    if (members.size() == 1) return job.items[members.front()].block;

    std::vector<BlockId> children;
    for (const Position at : members) children.push_back(job.items[at].block);
    const BlockId id = add_block(kind, std::move(children));

    Block& block = blocks_[id];
    Positions entries = entries_of(job.items, members);
    block.entries = static_cast<uint32_t>(entries.size());
    block.inputs = static_cast<uint32_t>(std::ranges::unique(entries).begin() - entries.begin());
    block.exits = count_exits(job.items, members);
    if (block.layers > 0 && block.is_loose_group()) block.hides_forks |= has_forks(job.items, members);
    block.structure_hash = group_hash(job.items, members, blocks_, &Block::structure_hash);
    block.exact_hash = group_hash(job.items, members, blocks_, &Block::exact_hash);

    if (members.size() > 2 && inner_pass != kNoPass) {
      jobs_.push_back(
          {.block = id, .items = excerpt(job.items, members), .first_pass = inner_pass, .depth = job.depth + 1});
    }
    return id;
  }

  BlockId add_repeat(Grouping group, const Job& job) {
    if (group.kind == Block::Kind::branches) {
      const auto place_in_file = [&](const Positions& members) { return job.items[members.back()].block; };
      std::ranges::sort(group.instances, {}, place_in_file);
    }

    std::vector<BlockId> instances;
    for (const Positions& members : group.instances) {
      const bool is_small_step = group.kind == Block::Kind::steps && members.size() <= kMostChildren;
      const size_t inner_pass = is_small_step ? kLayersPass : kFirstPass;
      instances.push_back(add_group(Block::Kind::instance, members, job, inner_pass));
    }
    const BlockId id = add_block(group.kind, std::move(instances));

    Block& repeat = blocks_[id];
    repeat.exits = count_exits(job.items, all_members(group));
    const bool has_taps = group.kind == Block::Kind::sequence && is_tapped(job.items, group.instances);
    repeat.hides_forks = has_taps && repeat.layers > 0;
    const uint64_t first_settings = compared_settings(group.kind, repeat.children.front());
    for (const BlockId child : repeat.children) {
      repeat.structure_hash = mix(repeat.structure_hash, blocks_[child].structure_hash);
      repeat.exact_hash = mix(repeat.exact_hash, blocks_[child].exact_hash);
      if (compared_settings(group.kind, child) != first_settings) repeat.varies = true;
    }
    return id;
  }

  // Time steps always differ in what they slice and how they start, so only their layers are compared.
  uint64_t compared_settings(Block::Kind repeat_kind, BlockId instance_id) const {
    const Block& instance = blocks_[instance_id];
    if (repeat_kind != Block::Kind::steps || instance.children.empty()) return instance.exact_hash;

    uint64_t hash = 0;
    for (const BlockId child : instance.children) {
      if (blocks_[child].layers > 0) hash += blocks_[child].exact_hash;
    }
    return hash;
  }

  const Graph& graph_;
  std::vector<Block> blocks_;
  uint32_t model_layers_ = 0;
  std::vector<Job> jobs_;
};

}  // namespace

std::vector<Block> find_blocks(const Graph& graph) { return TreeBuilder(graph).build(); }

}  // namespace mxviz::structure
