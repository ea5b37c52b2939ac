#include "mxviz/plot.h"

#include <gtest/gtest.h>

#include <map>

#include "api/samples.h"

namespace mxviz::samples {
namespace {

TEST(Plot, DrawsEveryFormat) {
  const std::map<std::string, std::string> marks = {
      {"svg", "<svg"}, {"png", "\x89PNG"}, {"pdf", "%PDF"}, {"dot", "digraph"}, {"html", "<html"}};
  const Model model = Model::load("samples/lrn");
  for (const std::string& format : picture_formats()) {
    EXPECT_TRUE(has(Plotter({.format = format}).draw(model).bytes.substr(0, 200), marks.at(format))) << format;
  }
}

TEST(Plot, ReadsAnExtensionInAnyCase) {
  const std::map<std::string, std::string> formats = {
      {"x.HTML", "html"}, {"x.Htm", "html"}, {"x.PNG", "png"}, {"x.GV", "dot"}, {"a.png/x", "svg"}};
  for (const auto& [file, format] : formats) EXPECT_EQ(Plotter({}, file).format(), format);
  EXPECT_EQ(Plotter({.format = "pdf"}, "x.jpg").format(), "pdf");
  for (const char* file : {"x.jpg", "x."})
    EXPECT_EQ(error_of([&] { return Plotter({}, file); }).kind(), Error::Kind::unusable);
}

TEST(Plot, WritesWhatAPlotterDraws) {
  const std::string path = scratch_path("around.svg");
  const PlotOptions options{.title = "Near the end", .around = "fc1", .depth = 1};
  resnet().plot(path, options);
  const std::string picture = bytes_of(path);
  EXPECT_EQ(picture, Plotter(options).draw(resnet()).bytes);
  EXPECT_TRUE(has(picture, "Near the end"));
  EXPECT_TRUE(has(picture, "flatten"));
  EXPECT_FALSE(has(picture, "stage1"));
}

TEST(Plot, RefusesOptionsThatCannotWork) {
  const std::vector<PlotOptions> refused = {{.style = "drak"},
                                            {.format = "jpg"},
                                            {.detail = 0},
                                            {.depth = 2},
                                            {.around = "fc1", .depth = -1},
                                            {.fold = false, .detail = 5},
                                            {.around = "fc1", .beside_onnx = true},
                                            {.node_attributes = {"shap=oval"}},
                                            {.format = "html", .direction = PlotOptions::Direction::up}};
  for (const PlotOptions& options : refused) {
    const Error error = error_of([&] { return Plotter(options); });
    EXPECT_EQ(error.kind(), Error::Kind::unusable);
    EXPECT_FALSE(has(error.diagnostics().at(0).message + error.diagnostics().at(0).help, "--")) << error.what();
  }
}

TEST(Plot, WritesAFolderForTensorBoard) {
  const Model model = resnet();
  EXPECT_TRUE(has(model.tensorboard_events(), "brain.Event:2"));
  EXPECT_TRUE(bytes_of(model.write_tensorboard(scratch_path("logs"))) == model.tensorboard_events());
}

}  // namespace
}  // namespace mxviz::samples
