#include "model/check.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "report/findings.h"

namespace mxviz::cli {
namespace {

class CheckCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "check",
            .purpose = "Report everything that is wrong with a model and its weights",
            .flags = with_model_flags(request_, {json_flag()}),
            .examples = {{"mxviz check model/resnet-50 --epoch 10 --shape data=1,3,224,224",
                          "Check a checkpoint before serving it"}}};
  }

  Exit run(const Console& console) override {
    const model::Model model = model::load(request_);
    const Findings findings = model::check(model);
    console.show(findings, /*all=*/true);
    if (wants_json()) {
      console.print_json({}, findings);
    } else {
      const std::string tally = report::tally(findings);
      const bool lacks_weights = model.weights_file.name.empty() && !model.is_onnx();
      console.print(fmt::format("{}: {}{}\n", printable(model.source.name), tally.empty() ? "nothing is wrong" : tally,
                                lacks_weights ? " (no weights were checked)" : ""));
    }
    return exit_for(findings);
  }

 private:
  model::Request request_;
};

}  // namespace

std::unique_ptr<Command> check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace mxviz::cli
