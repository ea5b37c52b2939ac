#include "formats/mxnet/symbol.h"

#include <gtest/gtest.h>

#include "symbols.h"

namespace mxviz::testing {
namespace {

using Names = std::vector<std::string>;

Names tensor_names(const Graph& graph) {
  Names names;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const Output& output : graph[id].outputs)
      names.push_back(output.hidden ? "(" + output.name + ")" : output.name);
  }
  return names;
}

// "exit status, code: message"
std::string refusal(const std::string& text) {
  try {
    mxnet::read_symbol(text, "net.json");
  } catch (const Failure& failure) {
    const Finding& finding = failure.findings.back();
    return fmt::format("{} {}: {}", failure.kind == Failure::Kind::model ? 1 : 2, finding.code, finding.message);
  }
  return "accepted";
}

TEST(Symbol, NamesHiddenAndNumberedOutputs) {
  const Graph graph = SymbolText()
                          .add("lrn0", "LRN", {"data"}, {{"nsize", "5"}})
                          .add("s", "split", {"lrn0"}, {{"num_outputs", "12"}})
                          .add("sum", "_Plus", {"s:10", "s:2"})
                          .read()
                          .graph;
  const Names names = tensor_names(graph);
  EXPECT_EQ(Names(names.begin(), names.begin() + 4), (Names{"data", "lrn0_output", "(lrn0_tmp_norm)", "s_output0"}));
  const Node& sum = graph[graph.heads[0].node];
  EXPECT_EQ(sum.op, "elemwise_add");
  EXPECT_EQ(graph.name_of(sum.inputs[0]), "s_output10");
}

TEST(Symbol, UpgradesTheOldestLayout) {
  const mxnet::Symbol symbol = mxnet::read_symbol(R"({"nodes": [
    {"op": "null", "param": {}, "name": "data", "inputs": [], "backward_source_id": -1},
    {"op": "BatchNorm", "param": {"eps": "0.1"}, "attr": {"eps": "0.2", "mood": "fine", "gamma_lr_mult": "2"},
     "name": "bn", "inputs": [[0, 0]]},
    {"op": "argmax", "param": {"axis": "-1"}, "name": "best", "inputs": [[1, 0]]}],
    "arg_nodes": [0], "heads": [[2, 0]]})",
                                                  "old.json");
  EXPECT_TRUE(symbol.findings.empty());
  EXPECT_EQ(tensor_names(symbol.graph), (Names{"data", "bn_gamma", "bn_beta", "bn_moving_mean", "bn_moving_var",
                                               "bn_output", "(bn_mean)", "(bn_var)", "best_output"}));
  EXPECT_EQ(*find_value<std::string>(symbol.graph[5].attributes, "eps"), "0.2");
  EXPECT_TRUE(find(symbol.graph[6].attributes, "axis")->is_default);
}

TEST(Symbol, ListsFromTheHeadsWhateverTheFileOrder) {
  const mxnet::Symbol symbol = mxnet::read_symbol(R"({"heads": [[0, 0, 0]], "nodes": [
    {"inputs": [[3, 0, 0], [1, 0, 0]], "name": "sum", "op": "elemwise_add"},
    {"op": "null", "name": "a", "inputs": []}, {"op": "null", "name": "lost", "inputs": []},
    {"op": "null", "name": "b", "inputs": []}]})",
                                                  "net.json");
  EXPECT_EQ(tensor_names(symbol.graph), (Names{"b", "a", "sum_output"}));
  ASSERT_EQ(symbol.unreachable.size(), 1);
  EXPECT_EQ(symbol.unreachable[0].name, "lost");
}

TEST(Symbol, TakesEverySpellingThatMxnetTakes) {
  const auto accepts = [](const std::string& key, const std::string& value) {
    std::map<std::string, std::string> attributes{{"kernel", "(3, 3)"}, {"num_filter", "2"}, {"no_bias", "1"}};
    attributes[key] = value;
    return SymbolText().add("c", "Convolution", {"x", "w"}, attributes).read().findings.empty();
  };
  for (const char* tuple : {"(3,3)", "[3, 3]", "(3,3]", "(3,)", "(3L, 3L)", "3", " ( 3 , 3 ) "})
    EXPECT_TRUE(accepts("kernel", tuple)) << tuple;
  for (const char* tuple : {"3,3", "3L", "(3.0, 3)", "(3 3)", "(3,,3)", "(", ""})
    EXPECT_FALSE(accepts("kernel", tuple)) << tuple;
  for (const char* number : {"+2", " 2 "}) EXPECT_TRUE(accepts("num_filter", number)) << number;
  for (const char* number : {"2L", "2.0", "True", "None", "99999999999999999999"})
    EXPECT_FALSE(accepts("num_filter", number)) << number;
  EXPECT_TRUE(accepts("no_bias", "TRUE"));
  EXPECT_FALSE(accepts("no_bias", "2"));
  EXPECT_TRUE(accepts("__anything__", "x"));
}

TEST(Symbol, AMisspeltAttributeIsOneFinding) {
  const Findings findings = SymbolText().add("l", "LRN", {"x"}, {{"n_size", "5"}}).read().findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].help, "did you mean: nsize");
  EXPECT_EQ(findings[0].place.pointer, "/nodes/1/attrs/n_size");
}

TEST(Symbol, AnUnknownOperatorHasTheOutputsThatAreRead) {
  const mxnet::Symbol symbol = SymbolText().add("a", "Mystery", {"x"}).add("b", "Mystery", {"a:1"}).read();
  EXPECT_EQ(tensor_names(symbol.graph), (Names{"x", "a_output0", "a_output1", "b_output"}));
  ASSERT_EQ(symbol.findings.size(), 1);
  EXPECT_EQ(symbol.findings[0].severity, Severity::warning);
  EXPECT_EQ(symbol.findings[0].nodes, (Names{"a", "b"}));
}

TEST(Symbol, RefusesWhatHasNoGraph) {
  const auto one_node = [](std::string_view inputs) {
    return fmt::format(R"({{"nodes": [{{"op": "relu", "name": "r", "inputs": {}}}], "heads": [[0, 0]]}})", inputs);
  };
  EXPECT_EQ(refusal(one_node("[[0, 0]]")), "1 cycle: the graph has a cycle: 'r' reads 'r'");
  EXPECT_EQ(refusal(one_node("[[-1, 0]]")), "1 wiring: node 'r' reads node -1, but the graph has nodes 0 to 0");
  EXPECT_EQ(refusal(one_node("[[0]]")),
            "2 not-a-model: 'net.json' is no MXNet symbol: /nodes/0/inputs/0 should be [node, output]");
  EXPECT_EQ(refusal(one_node("[[0.5, 0]]")),
            "2 not-a-model: 'net.json' is no MXNet symbol: /nodes/0/inputs/0/0 should be a whole number");
  EXPECT_EQ(refusal(SymbolText().add("r", "relu", {"x:1"}).str()),
            "1 wiring: node 'r' (relu) reads output 1 of variable 'x', which has 1 output");
  EXPECT_EQ(refusal(R"({"layers": []})"), R"(2 not-a-model: 'net.json' is no MXNet symbol: its JSON has no "nodes")");
  EXPECT_EQ(refusal("7"), "2 not-a-model: 'net.json' is no MXNet symbol: its JSON should be an object");
}

TEST(Symbol, EveryTruncationIsNamedAsOne) {
  const std::string text = SymbolText().add("r", "relu", {"x"}).str();
  for (size_t length = 1; length < text.size(); ++length) {
    ASSERT_TRUE(refusal(text.substr(0, length)).starts_with("2 truncated")) << text.substr(0, length);
  }
}

TEST(Symbol, RefusesWhatIsPastALimit) {
  std::string nested;
  for (int i = 0; i < 20'000; ++i) nested += R"({"nodes": [{"subgraphs": [)";
  EXPECT_TRUE(refusal(nested).starts_with("2 limit"));
  EXPECT_TRUE(refusal(R"({"x": )" + std::string(100'000, '[')).starts_with("2 limit"));
  EXPECT_TRUE(
      refusal(SymbolText().add("s", "split", {"x"}, {{"num_outputs", "2000000000"}}).str()).starts_with("2 limit"));
}

TEST(Symbol, IsReadWithTheOperatorsThatItIsGiven) {
  const mxnet_ops::Registry& built_in = mxnet_ops::Registry::built_in();
  mxnet_ops::Definition own = *built_in.find("relu");
  own.name = "own_relu";
  own.aliases = {};
  std::vector<mxnet_ops::Definition> definitions(built_in.all().begin(), built_in.all().end());
  definitions.push_back(own);

  const std::string text = SymbolText().add("a", "own_relu", {"x"}).add("b", "relu", {"a"}).str();
  EXPECT_TRUE(mxnet::read_symbol(text, "net.json", {.operators = mxnet_ops::Registry(definitions)}).findings.empty());
  EXPECT_EQ(mxnet::read_symbol(text, "net.json").findings.at(0).code, "unknown-operator");
}

}  // namespace
}  // namespace mxviz::testing
