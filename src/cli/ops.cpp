#include <fmt/format.h>

#include "cli/command.h"
#include "diag/nearest.h"
#include "diag/phrases.h"
#include "model/typed.h"
#include "mxnet_ops/registry.h"
#include "report/operators.h"

namespace mxviz::cli {
namespace {

const mxnet_ops::Definition& definition_named(const std::string& name) {
  if (const mxnet_ops::Definition* definition = mxnet_ops::find_definition(name)) return *definition;
  std::vector<std::string> names;
  std::optional<std::string> meant;
  for (const mxnet_ops::Definition& definition : mxnet_ops::all_definitions()) {
    names.push_back(definition.name);
    names.insert(names.end(), definition.aliases.begin(), definition.aliases.end());
    if (!meant && definition.name.ends_with('_' + name))
      meant = definition.name;  // Python drops _contrib_ and the like
  }
  if (!meant) meant = nearest_name(name, names);
  throw Failure(Failure::Kind::model, Finding{.code = "unknown-operator",
                                              .message = fmt::format("no operator named '{}'", name),
                                              .help = meant ? did_you_mean(*meant) : "list them all with: mxviz ops",
                                              .place = model::Typed{.word = name}.place()});
}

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
    const report::Definitions definitions =
        name_ ? std::span(&definition_named(*name_), 1) : mxnet_ops::all_definitions();
    if (wants_json()) {
      console.print_json({{"operators", report::operators_json(definitions)}}, {});
    } else if (markdown_) {
      console.print(report::operators_markdown(definitions));
    } else {
      console.print(name_ ? report::operator_text(definitions.front(), console.terminal())
                          : report::operators_text(definitions, console.terminal()));
    }
    return Exit::done;
  }

  report::Json::Members empty_result() const override { return {{"operators", report::Json::rows({})}}; }

 private:
  std::optional<std::string> name_;
  bool markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> ops_command() { return std::make_unique<OpsCommand>(); }

}  // namespace mxviz::cli
