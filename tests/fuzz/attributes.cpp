// One operator through its attributes, inference, cost and export. The lines are its name, then `KEY=VALUE` for an
// attribute and `DTYPE SHAPE` for an input.
#include <sstream>

#include "analysis/model/option_values.h"
#include "base/graph/operator.h"
#include "exporting.h"
#include "ops/mxnet_ops/registry.h"
#include "target.h"

namespace mxviz::fuzz {

void run(const std::string& input) {
  std::istringstream lines(input);
  Node node{.name = "n"};
  std::getline(lines, node.op);
  Graph graph(node.op.starts_with("_np") ? Dialect::mxnet_numpy : Dialect::mxnet);
  for (std::string line; std::getline(lines, line);) {
    if (const size_t equals = line.find('='); equals != std::string::npos) {
      set(node.attributes, {line.substr(0, equals), line.substr(equals + 1)});
      continue;
    }
    const size_t blank = line.find(' ');
    Node variable = Node::variable("x");
    variable.declared_dtype = dtype_named(line.substr(0, blank));
    if (blank != std::string::npos)
      variable.declared_shape = model::parse_shape({.word = line.substr(blank + 1)}, graph.dialect());
    node.inputs.push_back({.node = graph.add(std::move(variable))});
  }
  mxnet_ops::Registry::built_in().resolve(node, graph.dialect(), 10901);
  if (!node.rule || node.ports.size() != node.inputs.size()) return;
  node.rule->title();
  node.rule->detail();

  const NodeId id = graph.add(std::move(node));
  for (uint32_t output = 0; output < graph[id].outputs.size(); ++output)
    graph.heads.push_back({.node = id, .index = output});
  const Analysis analysis = analyse(std::move(graph));
  macs_of(analysis.graph, analysis.facts, id);
  if (!has_errors(analysis.findings)) export_to_nowhere(analysis, input.size() % 2 == 0 ? 17 : 11);
}

}  // namespace mxviz::fuzz
