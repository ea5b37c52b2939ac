#include "report/outputs.h"

#include "cli/command.h"
#include "model/model.h"
#include "model/selection.h"

namespace mxviz::cli {
namespace {

class OutputsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "outputs",
            .purpose = "List tensors with their names, shapes and dtypes",
            .flags = with_model_flags(
                request_,
                {{"NAME", "", &selection_.patterns, "Only this tensor, or those that a glob such as 'conv*' matches"},
                 {"--op", "TYPE", &selection_.ops, "Only the outputs of this operator"},
                 {"--hidden", "", &selection_.hidden, "Also the outputs that get_internals() leaves out"},
                 json_flag()}),
            .examples = {
                {"mxviz outputs net-symbol.json --shape data=1,3,224,224", "List every tensor with its shape"},
                {"mxviz outputs net-symbol.json '*stage4*' --op Activation", "Find a layer to take features from"}}};
  }

  Exit run(const Console& console) override {
    const model::Model model = model::load(request_);
    const Analysis& analysis = model.analysis;
    const std::vector<TensorRef> tensors = model.located([&] { return model::select(analysis.graph, selection_); });
    if (wants_json()) {
      console.print_json(report::outputs_json(analysis, tensors), analysis.findings);
    } else {
      console.print(report::outputs_table(analysis, tensors, selection_.hidden).text(console.terminal()));
    }
    console.show(analysis.findings);
    return exit_for(analysis.findings);
  }

  report::Json::Members empty_result() const override { return report::outputs_json({.graph = Graph()}, {}); }

 private:
  model::Request request_;
  model::Selection selection_;
};

}  // namespace

std::unique_ptr<Command> outputs_command() { return std::make_unique<OutputsCommand>(); }

}  // namespace mxviz::cli
