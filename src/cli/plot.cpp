#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/model_request.h"
#include "cli/picture.h"
#include "cli/refusal.h"
#include "cli/shell.h"

namespace mxviz::cli {
namespace {

class PlotCommand final : public Command {
 public:
  Usage usage() override {
    std::vector<Flag> flags = picture_.flags();
    std::ranges::find(flags, "--format", &Flag::names)->choices.emplace_back("tensorboard");
    flags.insert(flags.begin(),
                 {"OTHER", "", &other_, "A second model, to draw beside it with the differences marked"});
    PlotOptions& view = picture_.options;
    flags.insert(flags.end(),
                 {{"--beside-onnx", "", &view.beside_onnx, "Draw the model's ONNX export beside it"},
                  {"--show-weights", "", &view.show_weights, "Draw weights as boxes of their own"},
                  {"--detail", "BOXES", &view.detail,
                   fmt::format("Fold the model to about this many boxes (default {})", kUsualDetail)},
                  {"--unfold", "NAME", &view.unfold, "Open this block, or the blocks around this operator"},
                  {"--close", "NAME", &view.close, "Keep this block closed, or the block around this operator"},
                  {"--label", "NAME=TEXT", &view.labels, "Give this block or operator a title of your own"},
                  {"--hide", "NAME|TYPE", &view.hide, "Leave out these operators; edges pass through them"},
                  {"--no-fold", "", &no_fold_, "Give every operator its own box"},
                  {"--around", "NAME", &view.around, "Draw only the neighbourhood of this node or tensor"},
                  {"--depth", "N", &view.depth,
                   fmt::format("How many steps --around goes each way (default {})", kUsualDepth)}});
    return {.name = "plot",
            .purpose = "Draw a model, with the shape of every tensor",
            .flags = with_model_flags(request_, std::move(flags)),
            .examples = {{"mxviz plot net-symbol.json --shape data=1,3,224,224", "An overview, as net.svg"},
                         {"mxviz plot net-symbol.json -o net.html --open", "A page to explore in the browser"},
                         {"mxviz plot net-symbol.json --page slide -o net.png", "A figure for one slide"},
                         {"mxviz plot net-symbol.json --unfold stage2 -o net.pdf", "With one block open"},
                         {"mxviz plot net-symbol.json --around fc1 -o fc1.png", "One layer and its neighbours"},
                         {"mxviz plot net-symbol.json net.onnx", "Beside an export of it"},
                         {"mxviz plot net-symbol.json --format tensorboard -o logs", "A folder for TensorBoard"}}};
  }

  Exit run(const Console& console) override {
    PlotOptions& view = picture_.options;
    view.fold = !no_fold_;
    if (view.format == "tensorboard") return log_for_tensorboard(console);
    refuse_both("OTHER", other_.has_value(), view.around ? "--around" : "--beside-onnx",
                view.around || view.beside_onnx);
    const Plotter plotter = picture_.plotter(request_);
    const Model model = request_.load();
    const std::string usual_path = model.stem() + '.' + plotter.format();
    if (other_) {
      const Comparison comparison = compare_with(model, request_, *other_, std::nullopt, console);
      picture_.deliver(plotter.draw(comparison), usual_path, console);
      if (comparison.verdict != Comparison::Verdict::different) return Exit::done;
      console.say("the models differ; 'mxviz diff' gives the causes and fixes");
      return Exit::faulty;
    }
    const std::vector<Diagnostic> findings = model.diagnostics();
    console.show(findings);
    picture_.deliver(plotter.draw(model), usual_path, console);
    return exit_for(findings);
  }

 private:
  Exit log_for_tensorboard(const Console& console) const {
    const PlotOptions& view = picture_.options;
    const std::vector<std::pair<std::string_view, bool>> drawing_flags = {
        {"OTHER", other_.has_value()},
        {"--beside-onnx", view.beside_onnx},
        {"--around", view.around.has_value()},
        {"--depth", view.depth.has_value()},
        {"--detail", view.detail.has_value()},
        {"--unfold", !view.unfold.empty()},
        {"--close", !view.close.empty()},
        {"--label", !view.labels.empty()},
        {"--hide", !view.hide.empty()},
        {"--no-fold", no_fold_},
        {"--style", picture_.style.has_value()},
        {"--direction", picture_.direction != "down"},
        {"--page", view.page.has_value()},
        {"--title", !view.title.empty()},
        {"--node-attr", !view.node_attributes.empty()},
        {"--open", picture_.open}};
    for (const auto& [flag, is_given] : drawing_flags) refuse_both("--format tensorboard", true, flag, is_given);
    const Model model = request_.load();
    const std::vector<Diagnostic> findings = model.diagnostics();
    console.show(findings);
    const std::string folder = picture_.output.value_or(model.stem() + ".tensorboard");
    const std::string path = model.write_tensorboard(folder);
    if (path != "-")
      console.say(fmt::format("wrote {}; see it with: tensorboard --logdir {}", path, shell_quoted(folder)));
    return exit_for(findings);
  }

  ModelRequest request_;
  PictureRequest picture_;
  bool no_fold_ = false;
  std::optional<std::string> other_;
};

}  // namespace

std::unique_ptr<Command> plot_command() { return std::make_unique<PlotCommand>(); }

}  // namespace mxviz::cli
