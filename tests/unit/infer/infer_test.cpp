#include <gtest/gtest.h>

#include "symbols.h"

namespace mxviz::testing {
namespace {

SymbolText dense(SymbolText text, const std::string& name, const std::string& input, int units) {
  return text.add(name, "FullyConnected", {input, name + "_w"},
                  {{"num_hidden", std::to_string(units)}, {"no_bias", "1"}});
}

Role role_of(const Analysis& analysis, const std::string& name) { return analysis.roles[id_of(analysis.graph, name)]; }

TEST(Infer, WeightsAndLabelsFollowFromTheInput) {
  const Analysis analysis = dense({}, "fc", "data", 10)
                                .add("loss", "SoftmaxOutput", {"fc", "truth"})
                                .analyse({{"data", {Shape{2, 3, 4}, DType::float16}}});
  EXPECT_EQ(facts_text(analysis, "fc_w"), "10×12 float16");
  EXPECT_EQ(facts_text(analysis, "truth"), "2 float16");
  EXPECT_EQ(role_of(analysis, "fc_w"), Role::parameter);
  EXPECT_EQ(role_of(analysis, "truth"), Role::label);
}

TEST(Infer, AStateLearnsItsBatchFromLaterOn) {
  const SymbolText text = dense(SymbolText().add("state", "_zeros", {}, {{"shape", "(0, 7)"}}), "h2h", "state", 5)
                              .add("sum", "elemwise_add", {"h2h", "data"});
  EXPECT_EQ(facts_text(text.analyse({{"data", {Shape{3, 5}}}}), "state"), "3×7 float32");
}

TEST(Infer, AnUnknownBatchDoesNotHideTheOtherSizes) {
  const SymbolText text = SymbolText().add("flat", "Reshape", {"data"}, {{"shape", "(0, -1)"}});
  EXPECT_EQ(facts_text(text.analyse({{"data", {Shape{{}, 4, 5}}}}), "flat"), "?×20 float32");
}

TEST(Infer, NamesThatMeetAreAConstraint) {
  const Analysis analysis =
      SymbolText().add("sum", "elemwise_add", {"a", "b"}).analyse({{"a", {Shape{Dim::named("N")}}}, {"b", {Shape{3}}}});
  EXPECT_TRUE(analysis.findings.empty());
  ASSERT_EQ(analysis.facts.constraints().size(), 1);
  EXPECT_EQ(analysis.facts.constraints()[0].left.str(), "N");
}

TEST(Infer, OneNameCannotBeTwoNumbers) {
  const Dim n = Dim::named("N");
  const Analysis analysis =
      SymbolText().add("sum", "elemwise_add", {"a", "b"}).analyse({{"a", {Shape{n, n}}}, {"b", {Shape{3, 4}}}});
  EXPECT_TRUE(has_errors(analysis.findings));
}

TEST(Infer, AConflictIsReportedOnceAndLeavesTheRestUnknown) {
  const Analysis analysis = SymbolText()
                                .add("left", "relu", {"a"})
                                .add("sum", "elemwise_add", {"left", "b"})
                                .add("after", "elemwise_add", {"sum", "sum"})
                                .analyse({{"a", {Shape{2, 14}}}, {"b", {Shape{2, 13}}}});
  ASSERT_EQ(analysis.findings.size(), 1);
  EXPECT_EQ(analysis.findings[0].message,
            "node 'sum' (elemwise_add): 'b' is 2×13, but has to be 2×14: 13 against 14 on axis 1");
  EXPECT_EQ(analysis.findings[0].notes.at(0).message, "'left_output' is 2×14, made by node 'left' (relu)");
  EXPECT_EQ(facts_text(analysis, "after"), "? float32");
}

TEST(Infer, OneMisshapenWeightDoesNotHideTheNext) {
  SymbolText text;
  text.add("first_w", "null", {}, {{"__shape__", "(4, 9)"}}).add("second_w", "null", {}, {{"__shape__", "(2, 9)"}});
  EXPECT_EQ(
      dense(dense(text, "first", "data", 4), "second", "first", 2).analyse({{"data", {Shape{1, 3}}}}).findings.size(),
      2);
}

TEST(Infer, NothingIsAssumedAfterAnUnknownOperator) {
  const Analysis analysis =
      dense(SymbolText().add("odd", "Custom", {"data"}), "fc", "odd", 4).analyse({{"data", {Shape{1, 3}}}});
  EXPECT_EQ(facts_text(analysis, "data"), "1×3 float32");
  EXPECT_EQ(facts_text(analysis, "fc_w"), "4×? ?");
}

TEST(Infer, TooManyElementsAreAFinding) {
  const SymbolText text = SymbolText().add("t", "tile", {"data"}, {{"reps", "(2000000000, 2000000000)"}});
  EXPECT_TRUE(has_errors(text.analyse({{"data", {Shape{100'000, 100'000}}}}).findings));
}

TEST(Infer, DepthNeedsNoStack) {
  SymbolText text;
  for (int i = 1; i <= 20'000; ++i) text.add(std::to_string(i), "relu", {std::to_string(i - 1)});
  text.add("sum", "elemwise_add", {"20000", "known"});
  EXPECT_EQ(facts_text(text.analyse({{"known", {Shape{2}}}}), "0"), "2 float32");
}

}  // namespace
}  // namespace mxviz::testing
