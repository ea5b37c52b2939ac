#include "cli/command.h"
#include "cli/model_request.h"
#include "mxviz/front_end.h"

namespace mxviz::cli {
namespace {

class OutputsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "outputs",
            .purpose = "List tensors with their names, shapes and dtypes",
            .flags = with_model_flags(
                request_,
                {{"NAME", "", &selection_.names, "Only this tensor, or those that a glob such as 'conv*' matches"},
                 {"--op", "TYPE", &selection_.ops, "Only the outputs of this operator"},
                 {"--hidden", "", &selection_.hidden, "Also the outputs that get_internals() leaves out"},
                 json_flag()}),
            .examples = {
                {"mxviz outputs net-symbol.json --shape data=1,3,224,224", "List every tensor with its shape"},
                {"mxviz outputs net-symbol.json '*stage4*' --op Activation", "Find a layer to take features from"}}};
  }

  Exit run(const Console& console) override {
    const Model model = request_.load();
    const TensorList tensors = model.select(selection_);
    console.print(wants_json() ? tensors.json() : tensors.text(console.terminal()));
    const std::vector<Diagnostic> findings = model.diagnostics();
    console.show(findings);
    return exit_for(findings);
  }

  std::string json_without_result(const std::vector<Diagnostic>& findings) const override {
    return front_end::json_without_result(front_end::Document::tensors, findings);
  }

 private:
  ModelRequest request_;
  Selection selection_;
};

}  // namespace

std::unique_ptr<Command> outputs_command() { return std::make_unique<OutputsCommand>(); }

}  // namespace mxviz::cli
