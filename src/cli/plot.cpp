#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/other_model.h"
#include "cli/picture.h"
#include "diag/shell.h"
#include "lower/lower.h"
#include "model/model.h"
#include "model/names.h"
#include "tensorboard/events.h"
#include "views/model_view.h"
#include "views/side_by_side.h"

namespace mxviz::cli {
namespace {

constexpr int64_t kUsualDepth = 3;

class PlotCommand final : public Command {
 public:
  Usage usage() override {
    std::vector<Flag> flags = picture_.flags();
    std::ranges::find(flags, "--format", &Flag::names)->choices.emplace_back("tensorboard");
    flags.insert(flags.begin(),
                 {"OTHER", "", &other_, "A second model, to draw beside it with the differences marked"});
    flags.insert(
        flags.end(),
        {{"--beside-onnx", "", &beside_onnx_, "Draw the model's ONNX export beside it"},
         {"--show-weights", "", &show_weights_, "Draw weights as boxes of their own"},
         {"--detail", "BOXES", &detail_,
          fmt::format("Fold the model to about this many boxes (default {})", views::kUsualBoxes)},
         {"--unfold", "NAME", &unfolded_, "Open this block, or the blocks around this operator"},
         {"--no-fold", "", &no_fold_, "Give every operator its own box"},
         {"--around", "NAME", &around_, "Draw only the neighbourhood of this node or tensor"},
         {"--depth", "N", &depth_, fmt::format("How many steps --around goes each way (default {})", kUsualDepth)}});
    return {.name = "plot",
            .purpose = "Draw a model, with the shape of every tensor",
            .flags = with_model_flags(request_, std::move(flags)),
            .examples = {{"mxviz plot net-symbol.json --shape data=1,3,224,224", "An overview, as net.svg"},
                         {"mxviz plot net-symbol.json -o net.html --open", "A page to explore in the browser"},
                         {"mxviz plot net-symbol.json --unfold stage2 -o net.pdf", "With one block open"},
                         {"mxviz plot net-symbol.json --around fc1 -o fc1.png", "One layer and its neighbours"},
                         {"mxviz plot net-symbol.json net.onnx", "Beside an export of it"},
                         {"mxviz plot net-symbol.json --format tensorboard -o logs", "A folder for TensorBoard"}}};
  }

  Exit run(const Console& console) override {
    if (picture_.format == "tensorboard") return log_for_tensorboard(console);
    check_flags();
    const PictureWriter writer(picture_);
    const model::Model model = model::load(request_);
    if (other_) return plot_both(model, writer, console);
    console.show(model.analysis.findings);
    draw(model, writer, console);
    return exit_for(model.analysis.findings);
  }

 private:
  Exit plot_both(const model::Model& model, const PictureWriter& writer, const Console& console) const {
    const diff::Comparison comparison = compare_with(model, request_, *other_, std::nullopt, console);
    const auto view = folded_as_asked(views::SideBySideView{model.source.name, *other_});
    writer.write(comparison, view, request_, model.stem, console);
    if (comparison.result.verdict != diff::Verdict::different) return Exit::done;
    console.say("the models differ; 'mxviz diff' gives the causes and cures");
    return Exit::faulty;
  }

  Exit log_for_tensorboard(const Console& console) const {
    const std::vector<std::pair<std::string_view, bool>> drawing_flags = {
        {"OTHER", other_.has_value()},
        {"--beside-onnx", beside_onnx_},
        {"--around", around_.has_value()},
        {"--depth", depth_.has_value()},
        {"--detail", detail_.has_value()},
        {"--unfold", !unfolded_.empty()},
        {"--no-fold", no_fold_},
        {"--style", picture_.style.has_value()},
        {"--direction", picture_.direction != "down"},
        {"--title", !picture_.title.empty()},
        {"--node-attr", !picture_.node_attributes.empty()},
        {"--open", picture_.open}};
    for (const auto& [flag, is_given] : drawing_flags) refuse_both("--format tensorboard", true, flag, is_given);
    const model::Model model = model::load(request_);
    console.show(model.analysis.findings);
    const std::string folder = picture_.output.value_or(model.stem + ".tensorboard");
    const std::string path = tensorboard::write_log(model.analysis, folder);
    if (path != "-")
      console.say(fmt::format("wrote {}; see it with: tensorboard --logdir {}", path, shell_quoted(folder)));
    return exit_for(model.analysis.findings);
  }

  void check_flags() const {
    refuse_both("OTHER", other_.has_value(), around_ ? "--around" : "--beside-onnx", around_ || beside_onnx_);
    refuse_both("--around", around_.has_value(), "--beside-onnx", beside_onnx_);
    if (depth_ && !around_) refuse_usage("--depth needs --around", "add --around NAME, or use --detail to fold less");

    if (detail_.value_or(1) < 1) refuse_usage("--detail must be at least 1", "it is a number of boxes, such as 100");
    if ((no_fold_ || around_) && (detail_ || !unfolded_.empty())) {
      refuse_usage(fmt::format("{} has no effect with {}, which folds nothing", detail_ ? "--detail" : "--unfold",
                               around_ ? "--around" : "--no-fold"),
                   "leave out one of the two");
    }
  }

  void draw(const model::Model& model, const PictureWriter& writer, const Console& console) const {
    const Analysis& analysis = model.analysis;
    const auto write = [&](Scene scene, const std::vector<const Analysis*>& shown) {
      if (writer.wants_page()) {
        writer.write(viewer::scene_content(shown, std::move(scene)), request_, model.stem, console);
      } else {
        writer.write(std::move(scene), model.stem, console);
      }
    };
    if (around_) {
      const NodeId centre =
          model.located([&] { return model::find_node(analysis.graph, {.flag = "--around", .word = *around_}); });
      write(views::neighbourhood_scene(analysis, centre, depth_.value_or(kUsualDepth), show_weights_), {&analysis});
    } else if (beside_onnx_) {
      if (model.is_onnx()) {
        refuse_usage(fmt::format("'{}' is an ONNX file already", model.source.name), "leave out --beside-onnx");
      }
      const Analysis lowered = lower(analysis);
      const auto view = folded_as_asked(views::SideBySideView{model.source.name, "as mxviz exports it"});
      write(views::export_scene(analysis, lowered, view), {&analysis, &lowered});
    } else if (writer.wants_page()) {
      writer.write(viewer::model_content(analysis, folded_as_asked(views::ModelView{})), request_, model.stem, console);
    } else {
      write(views::model_scene(analysis, folded_as_asked(views::ModelView{})), {&analysis});
    }
  }

  template <typename View>
  View folded_as_asked(View view) const {
    view.opened = unfolded_;
    view.show_weights = show_weights_;
    if (detail_) view.boxes = *detail_;
    if (no_fold_) view.boxes.reset();
    return view;
  }

  model::Request request_;
  PictureRequest picture_;
  bool beside_onnx_ = false, show_weights_ = false, no_fold_ = false;
  std::optional<int64_t> detail_, depth_;
  std::vector<std::string> unfolded_;
  std::optional<std::string> other_, around_;
};

}  // namespace

std::unique_ptr<Command> plot_command() { return std::make_unique<PlotCommand>(); }

}  // namespace mxviz::cli
