#include "report/summary.h"

#include "cli/command.h"
#include "model/model.h"
#include "model/sources.h"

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
    const model::Sources sources = model::find_sources(request_);
    if (sources.model) return summarise_model(model::load(request_, sources), console);
    list_arrays(weights::read_weights(*sources.weights), console);
    return Exit::done;
  }

  report::Json::Members empty_result() const override {
    const model::Total unknown{.known = Dim()};
    return report::layers_json(
        {.graph = Graph()},
        {.parameters = unknown, .auxiliary = unknown, .macs = unknown, .activation_bytes = unknown});
  }

 private:
  Exit summarise_model(const model::Model& model, const Console& console) const {
    const Analysis& analysis = model.analysis;
    const model::Summary summary = model::summarise(model);
    Findings findings = analysis.findings;
    if (wants_json() || csv_ || is_strict()) append(findings, summary.findings);  // the table says it in its totals
    if (wants_json()) {
      console.print_json(report::layers_json(analysis, summary), findings);
    } else {
      console.print(csv_ ? report::layers_csv(analysis, summary)
                         : report::layers_text(analysis, summary, console.terminal()));
    }
    console.show(findings);
    return exit_for(findings);
  }

  void list_arrays(const weights::Entries& entries, const Console& console) const {
    if (wants_json()) return console.print_json({{"arrays", report::arrays_json(entries)}}, {});
    console.print(csv_ ? report::arrays_csv(entries) : report::arrays_text(entries, console.terminal()));
  }

  model::Request request_;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> summary_command() { return std::make_unique<SummaryCommand>(); }

}  // namespace mxviz::cli
