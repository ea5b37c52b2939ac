#include "mxviz/diagnostic.h"

#include <gtest/gtest.h>

#include "api/samples.h"
#include "mxviz/front_end.h"

namespace mxviz::samples {
namespace {

Diagnostic mistyped_head() {
  return error_of([] { resnet({.heads = {"flaten_output"}}); }).diagnostics().at(0);
}

TEST(Diagnostic, NamesOptionsAsTheLibraryDoes) {
  const Diagnostic diagnostic = mistyped_head();
  EXPECT_EQ(diagnostic.help, "did you mean: `heads: flatten_output`");
  EXPECT_EQ(diagnostic.place.value().option, "heads");
  EXPECT_EQ(diagnostic.place.value().text, "flaten_output");
  EXPECT_FALSE(has(diagnostic.text, "command line"));
  EXPECT_FALSE(has(diagnostic.text, "--head"));
  EXPECT_EQ(diagnostic.text, to_text({diagnostic}));
}

TEST(Diagnostic, HasAFixThatCanBeApplied) {
  const std::vector<Setting> fixes = mistyped_head().fixes;
  EXPECT_EQ(fixes, (std::vector<Setting>{{"heads", "flatten_output"}}));
  EXPECT_EQ(resnet({.settings = fixes}).outputs().at(0).name, "flatten_output");
}

TEST(Diagnostic, MarksThePartOfAValueThatIsWrong) {
  const Error error = error_of([] { Model::load("samples/lrn", {.shapes = {{"data", "1,2.5,3"}}}); });
  const Diagnostic::Place place = error.diagnostics().at(0).place.value();
  EXPECT_EQ(place.option, "shapes");
  EXPECT_EQ(place.text.substr(place.mark_begin, place.mark_end - place.mark_begin), "2.5");
}

TEST(Diagnostic, TellsAFaultOfTheModelFromAnUnusableCall) {
  EXPECT_EQ(error_of([] { resnet().tensor("nothing"); }).kind(), Error::Kind::model);
  EXPECT_EQ(error_of([] { Model::load("samples/nothing"); }).kind(), Error::Kind::unusable);
}

TEST(FrontEnd, SpellsOptionsInEveryKindOfResult) {
  front_end::set_spelling([](const std::string& option, const std::optional<std::string>& value) {
    return "with_" + option + "(" + value.value_or("") + ")";
  });
  const Model model = Model::load("samples/lrn");
  const std::vector<std::string> results = {to_text(model.diagnostics()),
                                            to_json(model.check()),
                                            model.select().json(),
                                            model.summary().json(),
                                            to_json(model.try_export_to_memory()),
                                            Plotter({.format = "html"}).draw(model).bytes};
  front_end::set_spelling({});
  for (const std::string& result : results) EXPECT_TRUE(has(result, "as in: with_shapes(data="));
  EXPECT_TRUE(has(to_text(model.diagnostics()), "as in: `shapes: data="));
}

TEST(FrontEnd, SpellsOptionsInTheBlockersOfAnExport) {
  const Model model = Model::from_bytes({.model = R"({"nodes": [{"op": "null", "name": "x", "inputs": []},
      {"op": "sort", "name": "sorted", "inputs": [[0, 0, 0]]}], "arg_nodes": [0], "heads": [[1, 0, 0]]})"});
  const std::string page = Plotter({.format = "html", .beside_onnx = true}).draw(model).bytes;
  EXPECT_TRUE(has(page, "give the input shapes with `shapes`"));
  EXPECT_FALSE(has(page, "option>shapes"));
}

}  // namespace
}  // namespace mxviz::samples
