#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "analysis/structure/fold.h"
#include "analysis/structure/names.h"

namespace mxviz::structure {
namespace {

using Kind = Block::Kind;

// Builds graphs of made-up operators. Unless a scope is set, names say nothing.
class Net {
 public:
  NodeId input() { return graph.add(Node::variable("data")); }

  NodeId op(const std::string& op, const std::vector<NodeId>& inputs) {
    static const std::map<std::string, Family> kFamilies{{"conv", Family::layer},
                                                         {"norm", Family::normalisation},
                                                         {"relu", Family::activation},
                                                         {"pool", Family::pooling}};
    Node node{.name = fmt::format("{}n{}", scope, graph.size()), .op = op};
    node.family = kFamilies.contains(op) ? kFamilies.at(op) : Family::arithmetic;
    for (const NodeId id : inputs) node.inputs.push_back({id, 0});
    node.outputs.push_back({.name = node.name + "_output"});
    return graph.add(std::move(node));
  }

  NodeId conv(NodeId x, int filters = 8, NodeId weight = kNoNode) {
    const NodeId id = op("conv", {x, weight == kNoNode ? input() : weight});
    graph.edit(id).ports = {{.name = "data"}, {.name = "weight", .slot = Slot::weight}};
    graph.edit(id).attributes.emplace_back("filters", filters);
    return id;
  }

  NodeId layer(NodeId x, int filters = 8) { return op("relu", {op("norm", {conv(x, filters)})}); }
  NodeId residual(NodeId x, int filters = 8) { return op("relu", {op("add", {conv(layer(x, filters), filters), x})}); }

  BlockTree tree(const std::vector<NodeId>& heads) {
    for (const NodeId id : heads) graph.heads.push_back({id, 0});
    return BlockTree(graph);
  }

  Graph graph;
  std::string scope;
};

// The number of children of each block of a kind, in data-flow order.
std::vector<size_t> sizes(const BlockTree& tree, Kind kind) {
  std::map<NodeId, size_t> found;
  for (BlockId id = 0; id < tree.size(); ++id) {
    if (tree[id].kind == kind) found[tree.nodes(id).front()] = tree[id].children.size();
  }
  std::vector<size_t> result;
  result.reserve(found.size());
  for (const auto& entry : found) result.push_back(entry.second);
  return result;
}

using Sizes = std::vector<size_t>;

NodeId resnet(Net& net, const std::vector<int>& stages) {
  NodeId x = net.layer(net.input());
  int filters = 8;
  for (const int units : stages) {
    x = net.op("pool", {x});
    filters *= 2;
    for (int unit = 0; unit < units; ++unit) x = net.residual(x, filters);
  }
  return x;
}

TEST(Blocks, FindsResidualUnitsWithoutNames) {
  Net net;
  const BlockTree tree = net.tree({resnet(net, {3, 4, 6})});
  EXPECT_EQ(sizes(tree, Kind::sequence), (Sizes{3, 4, 6}));
  ASSERT_EQ(sizes(tree, Kind::unit).size(), 13);
  const Block& last = tree[tree[tree.root()].children.back()];
  EXPECT_EQ(tree[last.children.back()].operators, 6) << "the activation after the sum is part of the unit";
}

TEST(Blocks, SaysWhenInstancesDifferInTheirSettings) {
  Net net;
  NodeId x = net.op("pool", {net.layer(net.input())});
  for (int filters = 1; filters <= 5; ++filters) x = net.residual(x, filters);
  const BlockTree tree = net.tree({x});
  const Block& repeat = tree[tree[tree.root()].children.back()];
  EXPECT_EQ(repeat.children.size(), 5);
  EXPECT_TRUE(repeat.varies);
}

// Each pair of values has the same text in a picture.
TEST(Blocks, ComparesTheValuesOfAttributesAndNotTheirText) {
  const auto table = [](int64_t value) { return Array::of_integers(DType::int64, {20}, Ints(20, value)); };
  const auto one = [](DType dtype) { return Array::of_integers(dtype, {1}, Ints{1}); };
  using Texts = std::vector<std::string>;
  const std::vector<std::pair<AttributeValue, AttributeValue>> pairs{
      {table(1), table(2)},
      {one(DType::int32), one(DType::int64)},
      {Texts{"a, b"}, Texts{"a", "b"}},
  };

  for (const auto& [value, other_value] : pairs) {
    ASSERT_EQ(to_text(value), to_text(other_value));
    Net net;
    std::vector<NodeId> nodes{net.input()};
    for (const AttributeValue& setting : {value, value, other_value}) {
      nodes.push_back(net.op("lookup", {nodes.back()}));
      net.graph.edit(nodes.back()).attributes.emplace_back("setting", setting);
    }
    const BlockTree tree = net.tree({nodes.back()});
    EXPECT_EQ(tree[nodes[1]].exact_hash, tree[nodes[2]].exact_hash);
    EXPECT_NE(tree[nodes[1]].exact_hash, tree[nodes[3]].exact_hash);
  }
}

TEST(Blocks, EqualOperatorsWiredDifferentlyAreNoRepeat) {
  Net net;
  const NodeId a = net.layer(net.input());
  const NodeId b = net.conv(a);
  const NodeId first = net.op("add", {net.conv(b), a});
  const NodeId c = net.conv(first);
  const BlockTree tree = net.tree({net.op("add", {net.conv(c), c})});
  for (BlockId id = 0; id < tree.size(); ++id) EXPECT_FALSE(tree[id].is_repeat());
}

TEST(Blocks, AMaskThatFeedsEveryLayerDoesNotHideThem) {
  Net net;
  const NodeId mask = net.op("less", {net.input()});
  NodeId x = net.layer(net.input());
  for (int layer = 0; layer < 12; ++layer) {
    const NodeId scores = net.op("where", {net.op("tile", {mask}), net.op("dot", {net.conv(x), net.conv(x)})});
    x = net.residual(net.op("norm", {net.op("add", {net.op("dot", {scores, net.conv(x)}), x})}));
  }
  EXPECT_EQ(sizes(net.tree({x}), Kind::sequence), Sizes{12});
}

TEST(Blocks, FindsCellsThatReadTheTwoBefore) {
  Net net;
  NodeId before = net.layer(net.input(), 1);
  NodeId x = net.op("pool", {before});
  for (int cell = 0; cell < 6; ++cell) {
    const NodeId a = net.layer(x);
    const NodeId b = net.layer(before);
    before = std::exchange(x, net.op("concat", {net.op("add", {net.layer(a), net.layer(b)}), net.op("mul", {a, b})}));
  }
  const BlockTree tree = net.tree({x});
  const Block& last = tree[tree[tree.root()].children.back()];
  EXPECT_EQ(last.kind, Kind::sequence);
  EXPECT_GE(last.children.size(), 5);
}

TEST(Blocks, CountsTheFirstAndLastStepsOfAnUnrolledLoop) {
  Net net;
  const NodeId sequence = net.op("split", {net.layer(net.input())});
  const NodeId input_weight = net.input();
  const NodeId state_weight = net.input();
  NodeId h = net.op("zeros", {});
  NodeId c = net.op("zeros", {});
  std::vector<NodeId> results;
  for (int step = 0; step < 20; ++step) {
    const NodeId gates = net.op("add", {net.conv(sequence, 8, input_weight), net.conv(h, 8, state_weight)});
    c = net.op("add", {net.op("mul", {net.op("relu", {gates}), c}), net.op("tanh", {gates})});
    h = net.op("mul", {net.op("relu", {gates}), net.op("tanh", {c})});
    results.push_back(net.op("expand", {h}));
  }
  const BlockTree tree = net.tree({net.op("concat", results)});
  EXPECT_EQ(sizes(tree, Kind::steps), Sizes{20});
  EXPECT_EQ(sizes(tree, Kind::branches), Sizes{20});
}

TEST(Blocks, StepsVaryWhenTheirLayersDo) {
  for (const int growth : {0, 1}) {
    Net net;
    const NodeId weight = net.input();
    NodeId x = net.input();
    for (int step = 0; step < 6; ++step) {
      x = net.op("relu", {net.conv(x, 8 + growth * step, weight)});
      net.graph.edit(x).attributes.emplace_back("step", step);
    }
    const BlockTree tree = net.tree({x});
    const Block& steps = tree[tree[tree.root()].children.front()];
    ASSERT_EQ(steps.kind, Kind::steps);
    EXPECT_EQ(steps.varies, growth == 1);
  }
}

TEST(Blocks, LeavesLongSkipConnectionsInSight) {
  Net net;
  NodeId x = net.input();
  std::vector<NodeId> skips;
  for (int level = 1; level <= 4; ++level) {
    skips.push_back(net.layer(net.layer(x, level), level));
    x = net.op("pool", {skips.back()});
  }
  for (; !skips.empty(); skips.pop_back()) x = net.layer(net.layer(net.op("concat", {skips.back(), net.conv(x)})));
  const BlockTree tree = net.tree({x});
  EXPECT_LE(sizes(tree, Kind::unit).size(), 2);
}

TEST(Blocks, NamesGroupWhatStructureDoesNot) {
  Net net;
  NodeId x = net.input();
  for (const std::string scope : {"net_encoder_", "net_decoder_"}) {
    net.scope = scope;
    x = net.op(scope, {net.op("pool", {net.layer(x)})});
  }
  const BlockTree tree = net.tree({x});
  EXPECT_EQ(tree[tree.root()].scope, "net");
  ASSERT_EQ(tree[tree.root()].children.size(), 2);
  EXPECT_EQ(tree[tree[tree.root()].children[1]].scope, "net_decoder");
}

TEST(Names, AScopeEndsBeforeTheAutomaticName) {
  const auto scope = [](const std::string& name, const std::string& op) {
    return std::string(scope_of({.name = name, .op = op}));
  };
  EXPECT_EQ(scope("stage1_unit2_conv1", "Convolution"), "stage1_unit2");
  EXPECT_EQ(scope("net0_conv3_fwd", "Convolution"), "net0");
  EXPECT_EQ(scope("ssd0_slice_axis38", "slice_axis"), "ssd0");
  EXPECT_EQ(scope("ssd0__plus0", "elemwise_add"), "ssd0");
  EXPECT_EQ(scope("/layer1/layer1.0/Conv", "Conv"), "/layer1/layer1.0");
  EXPECT_EQ(scope("_plus23", "elemwise_add"), "");
  EXPECT_EQ(scope("Conv_3", "Conv"), "");
  EXPECT_EQ(scope("", "Conv"), "");
}

TEST(Fold, ShowsOneInstanceOpenAndCountsTheRest) {
  Net net;
  const BlockTree tree = net.tree({resnet(net, {36})});
  const Fold folded = fold(tree, {.boxes = 20});
  ASSERT_EQ(folded.frames.size(), 1);
  EXPECT_EQ(folded.frames.front().position, 1);
  EXPECT_EQ(folded.parts.back().count, 35);
}

TEST(Fold, GivesAnOpenedNodeItsOwnBoxAndKeepsTheRunsAroundIt) {
  Net net;
  const BlockTree tree = net.tree({resnet(net, {36})});
  const NodeId culprit = tree.nodes(tree[tree[tree.root()].children.back()].children[10]).front();
  const Fold folded = fold(tree, {.boxes = 1, .opened = {culprit}});
  EXPECT_EQ(folded.parts[folded.part_of[culprit]].first, culprit);
  EXPECT_EQ(folded.parts[folded.part_of[culprit] - 1].count, 10);
  EXPECT_EQ(folded.parts.back().count, 25);
}

TEST(Fold, CopesWithDeepAndWideGraphs) {
  Net deep;
  NodeId x = deep.input();
  std::mt19937 random(1);
  for (int index = 0; index < 50'000; ++index) x = deep.op(fmt::format("op{}", random() % 1000), {x});
  EXPECT_LE(fold(deep.tree({x}), {.boxes = 50}).parts.size(), 50);

  Net wide;
  std::vector<NodeId> branches(3000, wide.input());
  for (NodeId& branch : branches) branch = wide.layer(branch);
  EXPECT_EQ(sizes(wide.tree({wide.op("concat", branches)}), Kind::branches), Sizes{3000});
}

// A few operators that `motif` chooses, so that equal seeds give copies. `noise` spoils some of them.
void add_motif(Net& net, std::mt19937 motif, std::mt19937& noise, NodeId weight, std::vector<NodeId>& made) {
  const std::vector<std::string> ops{"conv", "norm", "relu", "pool", "add", "mul"};
  const auto earlier_node = [&] {
    const bool reads_far_back = noise() % 20 == 0;
    if (reads_far_back) return made[noise() % made.size()];
    const size_t distance = motif() % 4 % made.size();
    return made[made.size() - 1 - distance];
  };

  for (size_t length = 1 + motif() % 7; length > 0; --length) {
    const bool changes_scope = noise() % 3 == 0;
    if (changes_scope) net.scope = fmt::format("s{}_t{}_", noise() % 3, noise() % 2);

    const std::string& op = ops[motif() % ops.size()];
    const NodeId x = earlier_node();
    if (op == "conv") {
      made.push_back(net.conv(x, 8, weight));
    } else if (op == "add" || op == "mul") {
      made.push_back(net.op(op, {x, earlier_node()}));
    } else {
      made.push_back(net.op(op, {x}));
    }
  }
}

// Motifs that repeat, share weights and read far back, under names that mislead.
BlockTree random_net(Net& net, std::mt19937& random) {
  std::vector<NodeId> made{net.input(), net.input()};
  for (size_t motifs = 1 + random() % 8; motifs > 0; --motifs) {
    const std::mt19937 motif(random());
    const NodeId shared_weight = random() % 2 == 0 ? net.input() : kNoNode;
    for (size_t copies = 1 + random() % 6; copies > 0; --copies) add_motif(net, motif, random, shared_weight, made);
  }
  return net.tree({made.back(), made[random() % made.size()]});
}

TEST(Fold, AlwaysPartitionsTheOperatorsInDataFlowOrder) {
  std::mt19937 random(7);
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    Net net;
    const BlockTree tree = random_net(net, random);
    for (const size_t boxes : {1, 25, 1000}) {
      const Fold folded = fold(tree, {.boxes = boxes});
      ASSERT_LE(folded.parts.size(), std::max(boxes, tree[tree.root()].children.size()));
      size_t operators = 0;
      for (NodeId id = 0; id < net.graph.size(); ++id) {
        ASSERT_EQ(folded.part_of[id] == kNoPart, net.graph[id].is_variable());
        operators += net.graph[id].is_variable() ? 0 : 1;
        for (const TensorRef input : net.graph[id].inputs) {
          if (!net.graph[input.node].is_variable()) {
            ASSERT_LE(folded.part_of[input.node], folded.part_of[id]);
          }
        }
      }
      ASSERT_EQ(tree.nodes(tree.root()).size(), operators);
      if (boxes >= operators) {
        ASSERT_EQ(folded.parts.size(), operators);
      }
    }
  }
}

}  // namespace
}  // namespace mxviz::structure
