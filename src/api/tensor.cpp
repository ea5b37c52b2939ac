#include "mxviz/tensor.h"

#include <utility>

#include "analysis/names/names.h"
#include "analysis/names/selection.h"
#include "api/bridge.h"
#include "report/outputs.h"

namespace mxviz::api {

Dimension to_dimension(const Dim& dim) { return {.size = dim.maybe_number(), .text = dim.str()}; }

std::vector<Tensor> to_tensors(const Analysis& analysis, const std::vector<TensorRef>& references) {
  std::vector<Tensor> tensors;
  for (const TensorRef reference : references) {
    const Node& node = analysis.graph[reference.node];
    const Output& output = node.outputs[reference.index];
    const TensorFacts& facts = analysis.facts[reference];
    Tensor tensor{
        .name = output.name, .node = node.name, .op = node.op, .index = reference.index, .hidden = output.hidden};
    if (facts.dtype) tensor.dtype = name_of(*facts.dtype);
    if (facts.shape.has_rank()) tensor.shape.emplace();
    for (const Dim& dim : facts.shape) tensor.shape->push_back(to_dimension(dim));
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

}  // namespace mxviz::api

namespace mxviz::inline v1 {

struct TensorList::State {
  Model model;
  std::vector<TensorRef> selected;  // with the hidden ones
  bool shows_hidden = false;

  const Analysis& analysis() const { return Access::state_of(model).analysis; }
};

std::vector<Tensor> Model::tensors() const {
  return api::to_tensors(state_->analysis, names::all_tensors(state_->analysis.graph));
}

std::vector<Tensor> Model::inputs() const {
  std::vector<TensorRef> found;
  for (NodeId id = 0; id < state_->analysis.graph.size(); ++id) {
    if (state_->analysis.roles[id] == Role::input) found.push_back({.node = id});
  }
  return api::to_tensors(state_->analysis, found);
}

std::vector<Tensor> Model::outputs() const { return api::to_tensors(state_->analysis, state_->analysis.graph.heads); }

Tensor Model::tensor(const std::string& name) const {
  const auto find = [&] {
    return names::Resolver(state_->analysis.graph).find_tensor({.word = name}, names::Hidden::accept);
  };
  return api::to_tensors(state_->analysis, {api::guarded([&] { return state_->located(find); })}).front();
}

TensorList Model::select(const Selection& selection) const {
  const auto find = [&] {
    return names::select(state_->analysis.graph,
                         {.patterns = selection.names, .ops = selection.ops, .hidden = selection.hidden},
                         state_->request.operators);
  };
  return Access::make<TensorList>(*this, api::guarded([&] { return state_->located(find); }), selection.hidden);
}

std::vector<Tensor> TensorList::tensors() const {
  std::vector<Tensor> tensors = api::to_tensors(state_->analysis(), state_->selected);
  if (!state_->shows_hidden) std::erase_if(tensors, [](const Tensor& tensor) { return tensor.hidden; });
  return tensors;
}

std::string TensorList::text(const Terminal& terminal) const {
  const report::Table table = report::outputs_table(state_->analysis(), state_->selected, state_->shows_hidden);
  return table.text(api::to_report(terminal));
}

std::string TensorList::json() const {
  return api::json_document(report::outputs_json(state_->analysis(), state_->selected), state_->analysis().findings);
}

}  // namespace mxviz::inline v1
