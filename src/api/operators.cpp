#include "mxviz/operators.h"

#include <fmt/format.h>

#include <optional>
#include <span>

#include "analysis/names/typed.h"
#include "api/bridge.h"
#include "base/diag/mention.h"
#include "base/diag/nearest.h"
#include "base/diag/phrases.h"
#include "ops/mxnet_ops/registry.h"
#include "report/operators.h"

namespace mxviz::api {
namespace {

const mxnet_ops::Definition& definition_named(const std::string& name) {
  if (const mxnet_ops::Definition* definition = mxnet_ops::Registry::built_in().find(name)) return *definition;
  std::vector<std::string> names;
  std::optional<std::string> meant;
  for (const mxnet_ops::Definition& definition : mxnet_ops::Registry::built_in().all()) {
    names.push_back(definition.name);
    names.insert(names.end(), definition.aliases.begin(), definition.aliases.end());
    if (!meant && definition.name.ends_with('_' + name))
      meant = definition.name;  // Python drops _contrib_ and the like
  }
  if (!meant) meant = nearest_name(name, names);
  throw Failure(Failure::Kind::model,
                Finding{.code = "unknown-operator",
                        .message = fmt::format("no operator named '{}'", name),
                        .help = meant ? did_you_mean(*meant) : "list them all with: " + mention(option::list_operators),
                        .place = names::Typed{.word = name}.place()});
}

}  // namespace
}  // namespace mxviz::api

namespace mxviz::inline v1 {

struct Operators::State {
  report::Definitions definitions;
  bool is_named = false;
};

Operators Operators::all() {
  return Operators(std::make_shared<const State>(State{mxnet_ops::Registry::built_in().all()}));
}

Operators Operators::named(const std::string& name_or_alias) {
  const mxnet_ops::Definition* definition = api::guarded([&] { return &api::definition_named(name_or_alias); });
  return Operators(std::make_shared<const State>(State{.definitions = std::span(definition, 1), .is_named = true}));
}

std::vector<OperatorSupport> Operators::list() const {
  std::vector<OperatorSupport> operators;
  operators.reserve(state_->definitions.size());
  for (const mxnet_ops::Definition& definition : state_->definitions) {
    operators.push_back({.name = definition.name,
                         .aliases = definition.aliases,
                         .infers = definition.infers,
                         .exports = definition.exports});
  }
  return operators;
}

std::string Operators::text(const Terminal& terminal) const {
  if (state_->is_named) return report::operator_text(state_->definitions.front(), api::to_report(terminal));
  return report::operators_text(state_->definitions, api::to_report(terminal));
}

std::string Operators::markdown() const { return report::operators_markdown(state_->definitions); }

std::string Operators::json() const {
  return api::json_document({{"operators", report::operators_json(state_->definitions)}}, {});
}

}  // namespace mxviz::inline v1
