#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "diff/nets.h"
#include "symbols.h"

namespace mxviz::testing {
namespace {

// Residual units and a classifier. Each fault is named for its place: "stride 1", "relu 2".
Build residual_net(std::set<std::string> faults = {}, int units = 4) {
  return [faults = std::move(faults), units](Net& n, TensorRef x) {
    for (int unit = 0; unit < units; ++unit) {
      const std::string at = std::to_string(unit);
      const auto has = [&](const std::string& fault) { return faults.contains(fmt::format("{} {}", fault, at)); };
      const auto conv = [&](const std::string& name, TensorRef input, int seed, int64_t stride) {
        return n.named(name + at, "Conv", {input, n.weights({2, 2, 3}, seed), n.weights({2}, seed % 900 + 500)},
                       {{"pads", Ints{1, 1}}, {"strides", Ints{stride}}});
      };
      const TensorRef first = conv("first", x, unit + (has("weights") ? 900 : 0), has("stride") ? 2 : 1);
      TensorRef body = has("relu") ? first : n.named("relu" + at, has("tanh") ? "Tanh" : "Relu", {first});
      body = conv("second", body, unit + 100, 1);
      if (has("extra")) body = n.named("extra" + at, "Sigmoid", {body});
      x = has("shortcut") ? body : n.named("add" + at, "Add", {has("edge") ? first : x, body});
    }
    return n.named("fc", "Gemm", {n("Flatten", {x}), n.weights({16, 3}, 7)});
  };
}

diff::Comparison with_faults(std::set<std::string> faults) {
  return compared({1, 2, 8}, residual_net(), residual_net(std::move(faults)));
}

TEST(Findings, OneFaultGivesOneFinding) {
  EXPECT_EQ(outcome(with_faults({})), "equivalent");
  EXPECT_EQ(outcome(with_faults({"stride 1"})), "different: attribute at first1");
  EXPECT_EQ(outcome(with_faults({"weights 2"})), "different: weights at first2");
  EXPECT_EQ(outcome(with_faults({"relu 1"})), "different: missing at relu1");
  EXPECT_EQ(outcome(with_faults({"tanh 3"})), "different: operator at relu3");
  EXPECT_EQ(outcome(with_faults({"extra 0"})), "different: extra at add0");
  EXPECT_EQ(outcome(with_faults({"shortcut 2"})), "different: missing at add2");
  EXPECT_EQ(outcome(with_faults({"edge 1"})), "different: wiring at add1");
}

TEST(Findings, OneFaultDoesNotHideTheNext) {
  EXPECT_EQ(outcome(with_faults({"stride 0", "relu 1", "stride 2", "edge 2", "weights 3"})),
            "different: attribute at first0, missing at relu1, attribute at first2, wiring at add2, weights at first3");
}

TEST(Findings, RepeatsShareANumber) {
  std::vector<size_t> numbers;
  for (const auto& finding : with_faults({"tanh 0", "stride 1", "tanh 2"}).result.findings)
    numbers.push_back(finding.number);
  EXPECT_EQ(numbers, (std::vector<size_t>{1, 2, 1}));
}

TEST(Findings, EveryOperatorIsInOneMatch) {
  const diff::Comparison comparison = with_faults({"relu 1", "extra 2"});
  std::multiset<NodeId> nodes;
  std::multiset<NodeId> other_nodes;
  for (const diff::Match& match : comparison.result.matches) {
    nodes.insert(match.nodes.begin(), match.nodes.end());
    other_nodes.insert(match.other_nodes.begin(), match.other_nodes.end());
    if (match.nodes.empty() || match.other_nodes.empty()) continue;
    EXPECT_EQ(comparison.model.graph[match.nodes[0]].name, comparison.other.graph[match.other_nodes[0]].name);
  }
  for (const auto& [graph, seen] :
       {std::pair(&comparison.model.graph, &nodes), std::pair(&comparison.other.graph, &other_nodes)}) {
    for (NodeId id = 0; id < graph->size(); ++id)
      EXPECT_EQ(seen->count(id), (*graph)[id].value ? 0U : 1U) << (*graph)[id].name;
  }
}

std::string weights_message(const std::function<void(std::vector<double>&, std::vector<double>&)>& change) {
  const auto net = [&](bool changed) -> Build {
    return [&, changed](Net& n, TensorRef x) {
      std::vector<double> first = seeded(9, 1);
      std::vector<double> second = seeded(9, 2);
      if (changed) change(first, second);
      x = n("Tanh", {n.named("a", "MatMul", {x, n.numbers({3, 3}, first, "u")})});
      return n.named("b", "MatMul", {x, n.numbers({3, 3}, second, "v")});
    };
  };
  const auto findings = compared({2, 3}, net(false), net(true)).result.findings;
  return findings.size() == 1 ? findings[0].message : "not one finding";
}

TEST(Findings, WeightsSayHowTheyDiffer) {
  const auto says = [](const std::string& message, const char* part) {
    EXPECT_NE(message.find(part), std::string::npos) << message;
  };
  says(weights_message([](auto& u, auto&) { u[4] += 0.25; }), "1 of 9 values is off by 0.25; at [1, 1]");
  says(weights_message([](auto& u, auto&) { std::swap(u[1], u[3]), std::swap(u[2], u[6]), std::swap(u[5], u[7]); }),
       "are transposed");
  says(weights_message([](auto& u, auto& v) { std::swap(u, v); }), "'u' of 'a' (MatMul) are replaced by 'v'");
  says(weights_message([](auto&, auto& v) { std::ranges::for_each(v, [](double& w) { w *= 3; }); }), "scaled by 3");
}

TEST(Findings, SwappedBiasesAreOneFaultAlsoWhenFolded) {
  const auto layers = [](bool folded) -> Build {
    return [folded](Net& n, TensorRef x) {
      for (const unsigned layer : {0, 1}) {
        x = n.named("fc" + std::to_string(layer), "MatMul", {n("Tanh", {x}), n.weights({3, 3}, layer)});
        x = n("Add", {x, n.weights({3}, 10 + (folded ? 1 - layer : layer))});
        if (!folded) x = n("Sub", {n("Add", {x, n.scalar(1)}), n.scalar(1)});
      }
      return x;
    };
  };
  const diff::Comparison comparison = compared({2, 3}, layers(false), layers(true));
  ASSERT_EQ(outcome(comparison), "different: weights at fc0");
  EXPECT_TRUE(comparison.result.findings[0].message.ends_with("those of 'fc1' (MatMul) by as much"));
}

TEST(Findings, AnotherMapInPlaceOfALayersFactorIsOneFault) {
  const auto prepared = [](const std::string& op) -> Build {
    return [op](Net& n, TensorRef x) {
      x = n.named("scale", op, {n("Sub", {x, n.scalar(3)}), n.scalar(0.5)});
      return n("Conv", {x, n.weights({2, 2, 3}, 1)});
    };
  };
  EXPECT_EQ(outcome(compared({1, 2, 8}, prepared("Mul"), prepared("Add"))), "different: operator at scale");
  EXPECT_EQ(outcome(compared({1, 2, 8}, prepared("Add"), prepared("Mul"))), "different: operator at scale");
}

TEST(Findings, WhatOnlyLooksDifferentIsUndecided) {
  const auto sum = [](bool regrouped) -> Build {
    return [regrouped](Net& n, TensorRef x) {
      const TensorRef b = n("Tanh", {x});
      const TensorRef c = n("Exp", {x});
      return n("Add", {n("Add", {x, regrouped ? c : b}), regrouped ? b : c});
    };
  };
  EXPECT_EQ(outcome(compared({5}, sum(false), sum(true))), "undecided: unproven at Add");

  const Attributes window = {{"kernel_shape", Ints{2}}};
  const Build late = [&](Net& n, TensorRef x) { return n("Relu", {n("MaxPool", {x}, window)}); };
  const Build early = [&](Net& n, TensorRef x) { return n("MaxPool", {n("Relu", {x})}, window); };
  EXPECT_EQ(compared({1, 2, 6}, late, early).result.verdict, diff::Verdict::undecided);
}

TEST(Findings, AnUnknownOperatorEqualsOnlyItself) {
  const auto custom = [](int64_t setting) -> Build {
    return [setting](Net& n, TensorRef x) { return n("Relu", {n("vendor.Op", {x}, {{"setting", setting}})}); };
  };
  EXPECT_EQ(outcome(compared({5}, custom(1), custom(1))), "equivalent");
  EXPECT_EQ(outcome(compared({5}, custom(1), custom(2))), "undecided: unproven at vendor.Op");
}

TEST(Findings, AnOutputOfAnotherTypeDiffersThoughItsValuesAgree) {
  const auto flags = [](int64_t code) -> Build {
    return [code](Net& n, TensorRef x) { return n("Cast", {n("Greater", {x, n.scalar(0)})}, {{"to", code}}); };
  };
  EXPECT_EQ(outcome(compared({5}, flags(1), flags(10))), "different: dtype at Cast");
}

TEST(Findings, TwoRandomDrawsAreNotOne) {
  const auto noise = [](bool shared) -> Build {
    return [shared](Net& n, TensorRef x) {
      const TensorRef first = n("RandomNormalLike", {x});
      return n("Sub", {first, shared ? first : n("RandomNormalLike", {x})});
    };
  };
  EXPECT_NE(compared({5}, noise(false), noise(true)).result.verdict, diff::Verdict::equivalent);
}

TEST(Findings, WithoutWeightsTheVerdictCoversStructure) {
  const auto against = [](int64_t stride) {
    const Analysis model =
        SymbolText()
            .add("conv", "Convolution", {"x", "w"}, {{"kernel", "(3,)"}, {"num_filter", "2"}, {"no_bias", "1"}})
            .add("norm", "BatchNorm", {"conv", "gamma", "beta", "mean", "variance"})
            .analyse({});
    Net n;
    const TensorRef folded =
        n("Conv", {n.input({1, 2, 8}), n.weights({2, 2, 3}, 1), n.weights({2}, 2)}, {{"strides", Ints{stride}}});
    return outcome(diff::compare(model, n.finish(folded)));
  };
  EXPECT_EQ(against(1), "equivalent: structure-only");
  EXPECT_EQ(against(2), "different: attribute at conv, structure-only");
}

}  // namespace
}  // namespace mxviz::testing
