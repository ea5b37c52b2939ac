#include "model/givens.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "model/flag_values.h"
#include "model/names.h"
#include "model/wording.h"

namespace mxviz::model {
namespace {

// The first input of each name.
std::vector<NodeId> distinct_inputs(const Analysis& analysis) {
  std::vector<NodeId> inputs;
  std::unordered_set<std::string_view> seen;
  for (NodeId id = 0; id < analysis.graph.size(); ++id) {
    if (analysis.roles[id] == Role::input && seen.insert(analysis.graph[id].name).second) inputs.push_back(id);
  }
  return inputs;
}

std::string sole_input(const Graph& graph, const Assignment& assignment) {
  const std::vector<std::string> names = input_names(graph);
  if (names.size() == 1) return names.front();
  Finding finding{.code = "usage",
                  .message = fmt::format("{} needs a name, because the model has {}", assignment.name.flag,
                                         counted(names.size(), "input")),
                  .place = assignment.value.place()};
  if (!names.empty()) {
    finding.notes.push_back({.message = fmt::format("the inputs are {}", listed(names))});
    finding.help = fmt::format("name one: {}", assignment.name.with(names.front()));
  }
  throw Failure(Failure::Kind::unusable, std::move(finding));
}

// Sizes to try: those that are known, else the usual ones for an image.
std::string example_sizes(const Analysis& analysis, NodeId id) {
  const Shape& shape = analysis.facts[{id, 0}].shape;
  if (!shape.has_rank()) return "SIZE,SIZE,...";
  const bool is_image = shape.rank() == 4;
  std::vector<std::string> sizes;
  for (const Dim& dim : shape) {
    const size_t axis = sizes.size();
    if (dim.is_printable()) {
      sizes.push_back(dim.str());
    } else if (is_image && axis > 0) {
      sizes.emplace_back(axis == 1 ? "3" : "224");
    } else {
      sizes.emplace_back(axis == 0 ? "1" : "SIZE");
    }
  }
  return fmt::format("{}", fmt::join(sizes, ","));
}

}  // namespace

Givens read_givens(const Request& request, const Graph& whole, const Graph& graph, const std::vector<NodeId>& kept) {
  Givens stated;
  const auto targets = [&](Assignment assignment) {
    if (!assignment.is_named) assignment.name.word = sole_input(graph, assignment);
    return find_variables(whole, assignment.name);
  };
  for (const std::string& argument : request.shapes) {
    const Assignment assignment("--shape", argument);
    const Shape shape = parse_shape(assignment.value, whole.dialect());
    for (const NodeId id : targets(assignment)) stated[id].shape = shape;
  }
  for (const std::string& argument : request.dtypes) {
    const Assignment assignment("--dtype", argument);
    const DType dtype = parse_dtype(assignment.value);
    for (const NodeId id : targets(assignment)) stated[id].dtype = dtype;
  }
  Givens givens;
  for (NodeId id = 0; id < kept.size(); ++id) {
    if (const auto given = stated.find(kept[id]); given != stated.end()) givens[id] = given->second;
  }
  return givens;
}

Findings apply_signature(const Signature& signature, const Graph& graph, Givens& givens) {
  std::unordered_map<std::string_view, Shape> shapes;
  for (const Signature::Input& input : signature.inputs) shapes.emplace(input.name, input.shape);
  std::vector<std::string> taken;
  for (NodeId id = 0; id < graph.size() && !shapes.empty(); ++id) {
    const auto found = shapes.find(graph[id].name);
    if (found == shapes.end() || !graph[id].is_variable() || givens[id].shape) continue;
    givens[id].shape = found->second;
    taken.push_back(fmt::format("{} is {}", graph[id].name, found->second.str()));
  }
  if (taken.empty()) return {};
  return {{.severity = Severity::note,
           .code = "found-shapes",
           .message = fmt::format("using the shapes in '{}': {}", signature.source, fmt::join(taken, ", "))}};
}

std::vector<std::string> input_names(const Graph& graph) {
  std::vector<std::string> names;
  for (const NodeId id : distinct_inputs(analyse(graph))) names.push_back(graph[id].name);
  return names;
}

Findings missing_shapes(const Analysis& analysis, const Givens& givens) {
  constexpr size_t kMostFlags = 8;
  Finding finding{.severity = Severity::warning, .code = "missing-shape"};
  std::vector<std::string> flags;
  for (const NodeId id : distinct_inputs(analysis)) {
    const Shape& shape = analysis.facts[{id, 0}].shape;
    const auto given = givens.find(id);
    if (given != givens.end() && given->second.shape) continue;
    if (shape.has_rank() && std::ranges::all_of(shape, &Dim::is_printable)) continue;
    finding.nodes.push_back(analysis.graph[id].name);
    if (flags.size() == kMostFlags) continue;
    flags.push_back(Typed{.flag = "--shape", .after = '=' + example_sizes(analysis, id)}.with(analysis.graph[id].name));
  }
  if (flags.empty()) return {};
  finding.message =
      fmt::format("no shape is given for the input{} {}", flags.size() == 1 ? "" : "s", listed(finding.nodes));
  finding.help = fmt::format("add the real sizes, as in: {}", fmt::join(flags, " "));
  return {finding};
}

}  // namespace mxviz::model
