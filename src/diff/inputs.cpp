#include <fmt/format.h>

#include <algorithm>

#include "diff/interface.h"

namespace mxviz::diff {
namespace {

// Variables of one name are one input.
class Variables {
 public:
  explicit Variables(const Analysis& analysis) : analysis(analysis) {
    const Graph& graph = analysis.graph;
    std::vector<bool> read(graph.size());
    for (const TensorRef head : graph.heads) read[head.node] = true;
    for (NodeId id = graph.size(); id-- > 0;) {
      for (const TensorRef input : graph[id].inputs) {
        if (input.present() && read[id]) read[input.node] = true;
      }
    }
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (!graph[id].is_variable() || !by_name.emplace(graph[id].name, id).second) continue;
      if (graph.dialect() == Dialect::onnx && !graph[id].value && read[id]) free.push_back(id);
      if (analysis.roles[id] == Role::input) (read[id] ? inputs : unread).push_back(id);
    }
  }

  const std::string& name(NodeId id) const { return analysis.graph[id].name; }
  bool is_fed(NodeId id) const { return analysis.roles[id] == Role::input || analysis.roles[id] == Role::label; }

  const Analysis& analysis;
  std::map<std::string, NodeId> by_name;
  std::vector<NodeId> inputs, unread, free;
};

Dim shared_size(const Dim& a, const Dim& b, const std::string& input, int64_t axis) {
  if (a.is_number() || (a.is_printable() && !b.is_number())) return a;
  return b.is_printable() ? b : Dim::named(fmt::format("{}[{}]", input, axis));
}

class InputMatcher {
 public:
  InputMatcher(const Analysis& model, const Analysis& other) : model_(model), other_(other) {}

  InputPairing run() {
    for (const auto& [name, a] : model_.by_name) {
      const auto b = other_.by_name.find(name);
      if (b == other_.by_name.end()) continue;
      const bool both_free = !model_.analysis.graph[a].value && !other_.analysis.graph[b->second].value;
      // An ONNX file cannot tell an input from a weight that was left out of it.
      const Variables& judge = model_.analysis.graph.dialect() == Dialect::onnx ? other_ : model_;
      const NodeId judged = &judge == &model_ ? a : b->second;
      if (both_free && judge.is_fed(judged)) pair(a, b->second);
      if (!judge.is_fed(judged)) weights_.insert(name);
    }
    const std::vector<NodeId> left = unpaired(model_, model_.inputs, result_.slots);
    std::vector<NodeId> right = unpaired(other_, other_.inputs, result_.other_slots);
    // What an ONNX file reads only as a weight may be an input all the same.
    if (const auto free = unpaired(other_, other_.free, result_.other_slots); free.size() == left.size()) right = free;
    for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) pair(left[i], right[i]);
    note_unread();
    finish(model_, shapes_, result_.slots, result_.givens);
    finish(other_, other_shapes_, result_.other_slots, result_.other_givens);
    return std::move(result_);
  }

 private:
  using Slots = std::map<std::string, size_t>;
  using Shapes = std::map<std::string, Shape>;

  std::vector<NodeId> unpaired(const Variables& side, std::vector<NodeId> ids, const Slots& slots) const {
    std::erase_if(ids, [&](NodeId id) { return slots.contains(side.name(id)) || weights_.contains(side.name(id)); });
    return ids;
  }

  Difference& report(Difference finding, NodeId a, NodeId b) {
    blame(finding, model_.analysis.graph, a, false);
    blame(finding, other_.analysis.graph, b, true);
    return result_.findings.emplace_back(std::move(finding));
  }

  void contrast(Difference finding, NodeId a, NodeId b, Contrast contrast) {
    finding.message = fmt::format("the input '{}' is {}, but the other model's '{}' is {}", model_.name(a),
                                  contrast.value, other_.name(b), contrast.other_value);
    finding.contrasts = {std::move(contrast)};
    report(std::move(finding), a, b);
  }

  void pair(NodeId a, NodeId b) {
    result_.slots[model_.name(a)] = result_.other_slots[other_.name(b)] = next_slot_++;
    if (model_.analysis.roles[a] == Role::label || std::ranges::binary_search(other_.unread, b)) return;
    const TensorFacts &first = model_.analysis.facts[{a}], &second = other_.analysis.facts[{b}];
    if (first.dtype && second.dtype && first.dtype != second.dtype) {
      contrast({{.code = "dtype", .help = "if the model is meant to take that type, say so with --dtype"}}, a, b,
               {"dtype", std::string(name_of(*first.dtype)), std::string(name_of(*second.dtype))});
    }
    const bool ranked = first.shape.has_rank() && second.shape.has_rank();
    Shape shape = first.shape.has_rank() ? first.shape : second.shape;
    bool clashes = ranked && first.shape.rank() != second.shape.rank(), narrows = false;
    for (int64_t axis = 0; shape.has_rank() && axis < shape.rank(); ++axis) {
      const Dim own = shape[axis], theirs = ranked && axis < second.shape.rank() ? second.shape[axis] : Dim();
      clashes |= own.is_number() && theirs.is_number() && own != theirs;
      narrows |= own.is_symbolic() && own.is_printable() && theirs.is_number();
      shape[axis] = shared_size(own, theirs, model_.name(a), axis);
    }
    const Contrast shapes = {"shape", first.shape.str(), second.shape.str()};
    if (clashes) {
      contrast({{.code = "shape", .help = "compare at the size that was exported: give it with --shape"}}, a, b,
               shapes);
    } else if (narrows) {
      contrast(
          {{.severity = Severity::warning, .code = "fixed-size", .help = "the two are compared at that size only"}}, a,
          b, shapes);
    }
    shapes_[model_.name(a)] = other_shapes_[other_.name(b)] = shape;
  }

  void note_unread() {
    for (const NodeId b : other_.unread) {
      const auto namesake = model_.by_name.find(other_.name(b));
      const NodeId a = namesake == model_.by_name.end() ? kNoNode : namesake->second;
      if (a != kNoNode && model_.analysis.roles[a] == Role::input) continue;
      report({{.severity = Severity::warning,
               .code = "unused-input",
               .message = fmt::format("the other model has the input '{}', which nothing reads", other_.name(b)),
               .help = "runtimes still ask for a value; feed it anything, or remove it from the graph's inputs"}},
             a, b);
    }
  }

  void finish(const Variables& side, const Shapes& shapes, Slots& slots, Givens& givens) {
    bool changes = false;
    for (NodeId id = 0; id < side.analysis.graph.size(); ++id) {
      const std::string& name = side.name(id);
      if (!side.analysis.graph[id].is_variable() || weights_.contains(name)) continue;
      if (side.is_fed(id) && !slots.contains(name)) slots[name] = next_slot_++;
      if (side.analysis.roles[id] != Role::input && !shapes.contains(name)) continue;
      const TensorFacts& facts = side.analysis.facts[{id}];
      Shape shape = shapes.contains(name) ? shapes.at(name) : facts.shape;
      changes |= shape != facts.shape;
      // Fresh sizes belong to one inference.
      for (int64_t axis = 0; shape.has_rank() && axis < shape.rank(); ++axis) {
        if (!shape[axis].is_printable()) shape[axis] = {};
      }
      givens[id] = {.shape = shape.has_rank() ? std::optional(shape) : std::nullopt, .dtype = facts.dtype};
    }
    if (!changes) givens.clear();
  }

  const Variables model_, other_;
  std::set<std::string> weights_;  // names that both have, and that are no inputs
  Shapes shapes_, other_shapes_;
  size_t next_slot_ = 0;
  InputPairing result_;
};

}  // namespace

InputPairing pair_inputs(const Analysis& model, const Analysis& other) { return InputMatcher(model, other).run(); }

}  // namespace mxviz::diff
