#include "analysis/names/inputs.h"

#include <string_view>
#include <unordered_set>

namespace mxviz::names {

std::vector<NodeId> distinct_inputs(const Analysis& analysis) {
  std::vector<NodeId> inputs;
  std::unordered_set<std::string_view> seen;
  for (NodeId id = 0; id < analysis.graph.size(); ++id) {
    if (analysis.roles[id] == Role::input && seen.insert(analysis.graph[id].name).second) inputs.push_back(id);
  }
  return inputs;
}

std::vector<std::string> input_names(const Graph& graph) {
  std::vector<std::string> names;
  for (const NodeId id : distinct_inputs(analyse(graph))) names.push_back(graph[id].name);
  return names;
}

}  // namespace mxviz::names
