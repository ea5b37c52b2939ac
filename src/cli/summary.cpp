#include "cli/command.h"
#include "cli/model_request.h"
#include "cli/refusal.h"
#include "mxviz/front_end.h"

namespace mxviz::cli {
namespace {

class SummaryCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "summary",
            .purpose = "Count parameters, multiply-adds and memory by layer, or list the arrays of a weights file",
            .flags = with_model_flags(request_, {json_flag(), {"--csv", "", &csv_, "Print the rows as CSV"}}),
            .examples = {{"mxviz summary net-symbol.json --shape data=1,3,224,224", "See what each layer costs"},
                         {"mxviz summary net-0000.params", "List the arrays of a weights file"}}};
  }

  Exit run(const Console& console) override {
    refuse_both("--json", wants_json(), "--csv", csv_);
    const std::variant<Model, Weights> loaded = load_model_or_weights(request_.path, request_.options());
    if (const Weights* weights = std::get_if<Weights>(&loaded)) {
      print_as_asked(*weights, console);
      return Exit::done;
    }
    const auto& model = std::get<Model>(loaded);
    const Summary summary = model.summary();
    print_as_asked(summary, console);
    const bool totals_say_enough = !wants_json() && !csv_ && !is_strict();  // the table marks those that are unknown
    const std::vector<Diagnostic> findings = totals_say_enough ? model.diagnostics() : summary.diagnostics();
    console.show(findings);
    return exit_for(findings);
  }

  std::string json_without_result(const std::vector<Diagnostic>& findings) const override {
    return front_end::json_without_result(front_end::Document::summary, findings);
  }

 private:
  template <typename Result>
  void print_as_asked(const Result& result, const Console& console) const {
    if (wants_json()) return console.print(result.json());
    console.print(csv_ ? result.csv() : result.text(console.terminal()));
  }

  ModelRequest request_;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> summary_command() { return std::make_unique<SummaryCommand>(); }

}  // namespace mxviz::cli
