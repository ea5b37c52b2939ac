#include "mxviz/summary.h"

#include "analysis/cost/summary.h"
#include "api/bridge.h"
#include "report/summary.h"

namespace mxviz::inline v1 {

struct Summary::State {
  Model model;
  cost::Summary figures;

  const Analysis& analysis() const { return Access::state_of(model).analysis; }

  Findings findings() const {
    Findings all = analysis().findings;
    append(all, figures.findings);
    return all;
  }
};

Summary Model::summary() const {
  return Access::make<Summary>(*this, api::guarded([&] { return cost::summarise(*state_); }));
}

std::vector<Layer> Summary::layers() const {
  const Analysis& analysis = state_->analysis();
  std::vector<Layer> layers;
  layers.reserve(state_->figures.layers.size());
  for (const cost::Layer& layer : state_->figures.layers) {
    const Node& node = analysis.graph[layer.node];
    std::vector<TensorRef> visible;
    for (uint32_t index = 0; index < node.outputs.size(); ++index) {
      if (!node.outputs[index].hidden) visible.push_back({.node = layer.node, .index = index});
    }
    layers.push_back({.name = node.name,
                      .op = node.op,
                      .outputs = api::to_tensors(analysis, visible),
                      .cost = {.parameters = api::to_dimension(layer.parameters),
                               .auxiliary = api::to_dimension(layer.auxiliary),
                               .macs = api::to_dimension(layer.macs),
                               .activation_bytes = api::to_dimension(layer.activation_bytes)}});
  }
  return layers;
}

Cost Summary::total() const {
  const cost::Summary& figures = state_->figures;
  return {.parameters = api::to_dimension(figures.parameters.whole()),
          .auxiliary = api::to_dimension(figures.auxiliary.whole()),
          .macs = api::to_dimension(figures.macs.whole()),
          .activation_bytes = api::to_dimension(figures.activation_bytes.whole())};
}

std::vector<Diagnostic> Summary::diagnostics() const { return api::to_diagnostics(state_->findings()); }

std::string Summary::text(const Terminal& terminal) const {
  return report::layers_text(state_->analysis(), state_->figures, api::to_report(terminal));
}

std::string Summary::csv() const { return report::layers_csv(state_->analysis(), state_->figures); }

std::string Summary::json() const {
  return api::json_document(report::layers_json(state_->analysis(), state_->figures), state_->findings());
}

}  // namespace mxviz::inline v1
