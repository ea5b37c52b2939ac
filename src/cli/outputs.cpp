#include "cli/command.h"
#include "model/model.h"
#include "report/table.h"

namespace mxviz::cli {
namespace {

using report::Json;

Json tensors_json(const Analysis& analysis, const std::vector<TensorRef>& tensors) {
  std::vector<Json> rows;
  rows.reserve(tensors.size());
  for (const TensorRef tensor : tensors) {
    const Node& node = analysis.graph[tensor.node];
    rows.push_back(Json::object({{"name", node.outputs[tensor.index].name},
                                 {"node", node.name},
                                 {"op", node.is_variable() ? Json() : Json(node.op)},
                                 {"index", tensor.index},
                                 {"hidden", node.outputs[tensor.index].hidden},
                                 {"shape", analysis.facts[tensor].shape},
                                 {"dtype", analysis.facts[tensor].dtype}}));
  }
  return Json::rows(rows);
}

Json::Members outputs_json(const Analysis& analysis, const std::vector<TensorRef>& tensors) {
  const Graph& graph = analysis.graph;
  const std::vector<bool> is_state = auxiliary_states(graph);
  std::vector<std::string_view> arguments;
  std::vector<std::string_view> states;
  std::vector<std::string_view> heads;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].is_variable()) (is_state[id] ? states : arguments).emplace_back(graph[id].name);
  }
  for (const TensorRef head : graph.heads) heads.emplace_back(graph.name_of(head));
  return {{"tensors", tensors_json(analysis, tensors)},
          {"arguments", arguments},
          {"auxiliary_states", states},
          {"outputs", heads}};
}

report::Table outputs_table(const Analysis& analysis, const std::vector<TensorRef>& tensors) {
  report::Table table{.columns = {{"Name"}, {"Operator"}, {"Shape"}, {"Dtype"}}};
  for (const TensorRef tensor : tensors) {
    const TensorFacts& facts = analysis.facts[tensor];
    table.rows.push_back({analysis.graph.name_of(tensor), analysis.graph[tensor.node].op, facts.shape.str(),
                          std::string(facts.dtype ? name_of(*facts.dtype) : "?")});
  }
  return table;
}

class OutputsCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "outputs",
            .purpose = "List tensors with their names, shapes and dtypes",
            .flags = with_model_flags(request_, {json_flag()}),
            .examples = {{"mxviz outputs net-symbol.json --shape data=1,3,224,224", "Every tensor"}}};
  }

  Exit run(const Console& console) override {
    const Analysis analysis = model::load(request_).analysis;
    std::vector<TensorRef> tensors;
    for (NodeId id = 0; id < analysis.graph.size(); ++id) {
      for (uint32_t index = 0; index < analysis.graph[id].outputs.size(); ++index) tensors.push_back({id, index});
    }
    if (wants_json()) {
      console.print_json(outputs_json(analysis, tensors), analysis.findings);
    } else {
      console.print(outputs_table(analysis, tensors).text(console.terminal()));
    }
    console.show(analysis.findings);
    return exit_for(analysis.findings);
  }

 private:
  model::Request request_;
};

}  // namespace

std::unique_ptr<Command> outputs_command() { return std::make_unique<OutputsCommand>(); }

}  // namespace mxviz::cli
