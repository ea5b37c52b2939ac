#include "mxviz/model.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "api/samples.h"
#include "mxviz/operators.h"

namespace mxviz::samples {
namespace {

TEST(Load, SaysWhatWasRead) {
  const Model model = resnet();
  EXPECT_EQ(model.name(), "samples/resnet-symbol.json");
  EXPECT_EQ(model.stem(), "resnet");
  EXPECT_EQ(model.weights_name(), "samples/resnet-0000.params");
  EXPECT_FALSE(model.is_onnx());
  EXPECT_EQ(resnet({.no_params = true}).weights_name(), std::nullopt);
}

TEST(Load, TakesAShapeWithoutANameForTheOnlyInput) {
  const Model model = Model::load("samples/resnet-symbol.json", {.shapes = {{"", "7,3,32,32"}}});
  EXPECT_EQ(model.outputs().at(0).shape->at(0).size, 7);
}

TEST(Load, AppliesSettingsLast) {
  const Model model = resnet({.settings = {{"shapes", "data=5,3,32,32"}, {"heads", "flatten_output"}}});
  EXPECT_EQ(model.outputs().at(0).name, "flatten_output");
  EXPECT_EQ(model.outputs().at(0).shape->at(0).size, 5);
}

TEST(Load, RefusesSettingsThatCannotWork) {
  for (const Setting& setting : {Setting{"opset", "13"}, Setting{"epoch", "last"}, Setting{"no_params", "yes"}}) {
    EXPECT_EQ(error_of([&] { resnet({.settings = {setting}}); }).kind(), Error::Kind::unusable) << setting.option;
  }
}

TEST(Load, ReadsBytesAsItReadsFiles) {
  const Model model = Model::from_bytes({.model = bytes_of("samples/resnet-symbol.json"),
                                         .params = bytes_of("samples/resnet-0000.params"),
                                         .name = "resnet"},
                                        {.shapes = {{"data", "1,3,32,32"}}});
  EXPECT_FALSE(has_errors(model.check()));
  EXPECT_EQ(model.stem(), "resnet");
  EXPECT_TRUE(model.try_export_to_memory().bytes == resnet().try_export_to_memory().bytes);
}

TEST(Load, NeverTakesTheNameOfBytesForAPath) {
  const std::string name = "samples/resnet-symbol.json";
  const Model model = Model::from_bytes({.model = bytes_of("samples/split-symbol.json"), .name = name});
  EXPECT_EQ(model.outputs().at(0).name, "boxes_output");
  EXPECT_EQ(model.weights_name(), std::nullopt);
  EXPECT_EQ(error_of([&] { Model::from_bytes({.name = name}); }).kind(), Error::Kind::unusable);
}

TEST(Load, TellsWeightsFromAModel) {
  EXPECT_TRUE(std::holds_alternative<Weights>(load_model_or_weights("samples/lrn-0000.params")));
  EXPECT_TRUE(std::holds_alternative<Model>(load_model_or_weights("samples/lrn")));
}

TEST(Check, FindsWhatLoadingDoesNot) {
  std::string params = bytes_of("samples/lrn-0000.params");
  params.replace(200, 8, 8, '\xFF');  // amid the values of the first array
  const Model model = Model::from_bytes({.model = bytes_of("samples/lrn-symbol.json"), .params = params},
                                        {.shapes = {{"data", "1,3,8,8"}}});
  EXPECT_FALSE(has(to_text(model.diagnostics()), "NaN"));
  EXPECT_TRUE(has(to_text(model.check()), "NaN"));
  EXPECT_GE(Weights::from_bytes(params).arrays().at(0).non_finite, 1U);
}

TEST(Select, LeavesHiddenOutputsOutUnlessAsked) {
  const Model model = Model::load("samples/lrn");
  EXPECT_EQ(model.select({.ops = {"LRN"}}).tensors().size(), 1U);
  const TensorList all = model.select({.names = {"norm*"}, .hidden = true});
  EXPECT_EQ(all.tensors().at(1).name, "norm_tmp_norm");
  EXPECT_TRUE(has(all.text(), "hidden"));
  EXPECT_TRUE(has(all.json(), R"("name": "norm_tmp_norm")"));
}

TEST(Summary, HasTheFiguresAsData) {
  const Summary summary = resnet().summary();
  EXPECT_EQ(summary.total().parameters.size, 23'694);
  EXPECT_EQ(summary.total().auxiliary.size, 504);
  EXPECT_EQ(summary.total().macs.size, 3'518'624);
  const std::vector<Layer> layers = summary.layers();
  const auto dense = std::ranges::find(layers, "fc1", &Layer::name);
  ASSERT_NE(dense, layers.end());
  EXPECT_EQ(dense->cost.parameters.size, (16 * 10) + 10);
  EXPECT_EQ(dense->cost.activation_bytes.size, 10 * 4);
  EXPECT_EQ(dense->outputs.at(0).name, "fc1_output");
}

TEST(Summary, LeavesATotalOpenWithoutShapes) {
  const Summary summary = Model::load("samples/split").summary();
  EXPECT_EQ(summary.total().activation_bytes.size, std::nullopt);
  EXPECT_EQ(summary.total().activation_bytes.text, "?");
}

TEST(Weights, ListsTheArrays) {
  const std::vector<StoredArray> arrays = Weights::load("samples/lrn-0000.params").arrays();
  ASSERT_EQ(arrays.size(), 4U);
  EXPECT_EQ(arrays[0].name, "arg:conv_weight");
  EXPECT_EQ(arrays[0].shape, (std::vector<std::int64_t>{8, 3, 3, 3}));
  EXPECT_NEAR(arrays[0].sum, 2.687, 1e-3);
  EXPECT_EQ(error_of([] { Weights::load("samples/lrn-symbol.json"); }).kind(), Error::Kind::unusable);
  EXPECT_EQ(error_of([] { Weights::from_bytes(""); }).kind(), Error::Kind::unusable);
}

TEST(Export, WritesTheSameToAFileAndToMemory) {
  const std::string path = scratch_path("resnet.onnx");
  const Export result = resnet().try_export(path, {.opset = 13});
  EXPECT_TRUE(result.is_written);
  EXPECT_EQ(result.inputs, std::vector<std::string>{"data"});
  EXPECT_EQ(result.size, std::filesystem::file_size(path));
  EXPECT_TRUE(bytes_of(path) == resnet().try_export_to_memory({.opset = 13}).bytes);
}

TEST(Export, IsBlockedByAWarningWhenStrict) {
  const Model model = resnet({.no_params = true});
  const std::string path = scratch_path("strict.onnx");
  EXPECT_FALSE(model.try_export(path, {.strict = true}).is_written);
  EXPECT_EQ(error_of([&] { model.export_onnx(path, {.strict = true}); }).diagnostics().at(0).code, "structure-only");
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(Export, HasNoSecondFileInMemory) {
  EXPECT_EQ(error_of([] { resnet().try_export_to_memory({.external_data = true}); }).kind(), Error::Kind::unusable);
}

TEST(Operators, AreFoundByAlias) {
  EXPECT_EQ(Operators::named("flatten").list().at(0).name, "Flatten");
  EXPECT_GT(Operators::all().list().size(), 500U);
  EXPECT_EQ(error_of([] { Operators::named("Convolutoin"); }).diagnostics().at(0).help, "did you mean: Convolution");
}

}  // namespace
}  // namespace mxviz::samples
