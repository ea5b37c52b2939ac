#include <algorithm>

#include "cli/command.h"
#include "cli/model_request.h"
#include "cli/picture.h"
#include "cli/refusal.h"
#include "mxviz/front_end.h"

namespace mxviz::cli {
namespace {

class DiffCommand final : public Command {
 public:
  Usage usage() override {
    std::vector<Flag> flags = {
        {"OTHER", "", &other_, "The model to compare it with: an ONNX file, or a second checkpoint"},
        {"--other-params", "FILE", &other_params_, "The weights of OTHER, if it is a symbol file"},
        json_flag()};
    std::ranges::copy(picture_.flags(), std::back_inserter(flags));
    return {
        .name = "diff",
        .purpose = "Find where two models differ, or prove that they do not",
        .flags = with_model_flags(request_, std::move(flags)),
        .examples = {
            {"mxviz diff net-symbol.json net.onnx", "A checkpoint against its export, at the export's shapes"},
            {"mxviz diff net-symbol.json net.onnx -o diff.svg", "The same, with a picture of the two side by side"},
            {"mxviz diff net.onnx net-optimised.onnx --json", "Before and after an optimiser"},
            {"mxviz diff net-symbol.json net-symbol.json --epoch 10 --other-params net-0020.params --shape 1,3,224,224",
             "Which weights changed between two epochs"}}};
  }

  Exit run(const Console& console) override {
    if (picture_.output == "-") {
      refuse_usage("standard output is for the report", "give -o a file name, or use 'mxviz plot MODEL OTHER -o -'");
    }
    const Plotter plotter = picture_.plotter(request_);
    const Model model = request_.load();
    const Comparison comparison = compare_with(model, request_, other_, other_params_, console);
    if (!wants_json()) console.print(to_text(comparison, console.terminal()));
    if (picture_.output || picture_.options.format || picture_.open) {
      picture_.deliver(plotter.draw(comparison), model.stem() + "-diff." + plotter.format(), console);
    }
    // After the picture, because a failure to write that makes a document of its own.
    if (wants_json()) console.print(to_json(comparison));
    if (comparison.verdict == Comparison::Verdict::undecided) return Exit::undecided;
    return comparison.verdict == Comparison::Verdict::different ? Exit::faulty : Exit::done;
  }

  std::string json_without_result(const std::vector<Diagnostic>& findings) const override {
    return front_end::json_without_result(front_end::Document::comparison, findings);
  }

 private:
  ModelRequest request_;
  PictureRequest picture_;
  std::string other_;
  std::optional<std::string> other_params_;
};

}  // namespace

std::unique_ptr<Command> diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace mxviz::cli
