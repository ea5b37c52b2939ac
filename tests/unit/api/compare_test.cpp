#include "mxviz/compare.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "api/samples.h"

namespace mxviz::samples {
namespace {

using Verdict = Comparison::Verdict;

Model export_of(const Model& model, const LoadOptions& options = {}) {
  return Model::from_bytes({.model = model.try_export_to_memory().bytes}, options);
}

TEST(Compare, CutsTheOtherModelAtTheSameHeads) {
  EXPECT_EQ(compare(resnet({.heads = {"flatten_output"}}), export_of(resnet())).verdict, Verdict::equivalent);
}

TEST(Compare, KeepsTheHeadsThatTheOtherModelWasGiven) {
  const Model other = export_of(resnet(), {.heads = {"fc1_output"}});
  EXPECT_EQ(compare(resnet({.heads = {"flatten_output"}}), other).verdict, Verdict::different);
}

TEST(Compare, AsksOnlyAboutStructureWithoutParams) {
  const Model without_weights = export_of(resnet({.no_params = true}));
  EXPECT_EQ(compare(resnet(), without_weights).verdict, Verdict::undecided);
  EXPECT_EQ(compare(resnet({.no_params = true}), without_weights).verdict, Verdict::equivalent);
  const Comparison comparison = compare(resnet(), resnet({.no_params = true}));
  EXPECT_EQ(comparison.verdict, Verdict::equivalent);
  EXPECT_FALSE(comparison.weights_compared);
}

TEST(Compare, GivesCausesAndMatchesAsData) {
  const Comparison comparison = compare(Model::load("samples/lrn"), Model::load("samples/lrn-mxnet-1.9.1.onnx"));
  EXPECT_EQ(comparison.verdict, Verdict::different);
  const Diagnostic& fault = comparison.findings.at(0);
  EXPECT_EQ(fault.number, 1U);
  EXPECT_EQ(fault.defect, "lrn-bias");
  EXPECT_EQ(fault.contrasts.at(0).value, "2");
  EXPECT_EQ(fault.contrasts.at(0).other_value, "1");
  EXPECT_EQ(fault.place.value().line, 52U);
  const auto differing = std::ranges::find(comparison.matches, Verdict::different, &Comparison::Match::verdict);
  ASSERT_NE(differing, comparison.matches.end());
  EXPECT_EQ(differing->nodes, std::vector<std::string>{"norm"});

  // The two models are gone by now.
  EXPECT_TRUE(to_text(comparison).starts_with("different: 1 fault"));
  EXPECT_TRUE(has(to_json(comparison), R"("defect": "lrn-bias")"));
  EXPECT_TRUE(has(Plotter().draw(comparison).bytes, "lrn-mxnet-1.9.1.onnx"));
  EXPECT_TRUE(has(Plotter({.format = "html"}).draw(comparison).bytes, "has bias 2"));
  EXPECT_EQ(error_of([&] { Plotter({.around = "norm"}).draw(comparison); }).kind(), Error::Kind::unusable);
}

TEST(Compare, NamesFunctionsOfTheLibraryAndNoFlags) {
  const std::string defect = to_text(compare(Model::load("samples/lrn"), Model::load("samples/lrn-mxnet-1.9.1.onnx")));
  EXPECT_TRUE(has(defect, "'Model::export_onnx()' gets it right"));

  const std::string repeats =
      to_text(compare(Model::load("samples/split"), Model::load("samples/split-mxnet-1.5.1.onnx")));
  EXPECT_TRUE(has(repeats, "; to_json() lists each"));
  EXPECT_TRUE(has(repeats, "use 'Model::export_onnx()'"));
}

TEST(Compare, HasNoReportOfAComparisonThatItDidNotMake) {
  EXPECT_EQ(error_of([] { to_text(Comparison()); }).kind(), Error::Kind::unusable);
  EXPECT_EQ(error_of([] { Plotter().draw(Comparison()); }).kind(), Error::Kind::unusable);
}

}  // namespace
}  // namespace mxviz::samples
