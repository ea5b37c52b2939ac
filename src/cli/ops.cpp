#include "cli/command.h"
#include "cli/refusal.h"
#include "mxviz/front_end.h"
#include "mxviz/operators.h"

namespace mxviz::cli {
namespace {

class OpsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "ops",
            .purpose = "List the MXNet operators that mxviz knows, or describe one",
            .flags = {{"NAME", "", &name_, "An operator's name or alias"},
                      json_flag(),
                      {"--markdown", "", &markdown_, "Print the operator reference as Markdown"}},
            .examples = {{"mxviz ops LRN", "See an operator's attributes, inputs and outputs"}}};
  }

  Exit run(const Console& console) override {
    refuse_both("--json", wants_json(), "--markdown", markdown_);
    const Operators operators = name_ ? Operators::named(*name_) : Operators::all();
    if (wants_json()) {
      console.print(operators.json());
    } else {
      console.print(markdown_ ? operators.markdown() : operators.text(console.terminal()));
    }
    return Exit::done;
  }

  std::string json_without_result(const std::vector<Diagnostic>& findings) const override {
    return front_end::json_without_result(front_end::Document::operators, findings);
  }

 private:
  std::optional<std::string> name_;
  bool markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> ops_command() { return std::make_unique<OpsCommand>(); }

}  // namespace mxviz::cli
