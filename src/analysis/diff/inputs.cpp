#include <fmt/format.h>

#include <algorithm>

#include "analysis/diff/interface.h"
#include "analysis/infer/weight_signs.h"

namespace mxviz::diff {
namespace {

// Variables of one name are one input.
class Variables {
 public:
  explicit Variables(const Analysis& analysis) : analysis(analysis), is_weight_(feeds_only_weights(analysis.graph)) {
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
      if (read[id] && !is_surely_weight(id) && analysis.roles[id] != Role::label) possible_inputs.push_back(id);
      if (analysis.roles[id] == Role::input) (read[id] ? inputs : unread).push_back(id);
    }
  }

  const std::string& name(NodeId id) const { return analysis.graph[id].name; }
  bool is_fed(NodeId id) const { return analysis.roles[id] == Role::input || analysis.roles[id] == Role::label; }
  bool is_likely_weight(NodeId id) const {
    const auto takes_weight = [&](const Use& use) { return is_weight_slot(analysis.graph[use.node].slot(use.input)); };
    return !is_fed(id) && (is_weight_[id] || std::ranges::any_of(analysis.graph.uses(id), takes_weight));
  }

  // That its shape follows from the rest does not make it one: so does a mask's. And an ONNX file cannot tell an input
  // from a weight that was left out of it.
  bool is_surely_weight(NodeId id) const {
    const Node& node = analysis.graph[id];
    if (is_fed(id)) return false;
    return node.value ||
           (analysis.graph.dialect() != Dialect::onnx && (is_likely_weight(id) || is_marked_as_learnt(node)));
  }

  const Analysis& analysis;
  std::map<std::string, NodeId> by_name;
  std::vector<NodeId> inputs, unread, possible_inputs;

 private:
  std::vector<bool> is_weight_;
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
      if (const auto b = other_.by_name.find(name); b != other_.by_name.end()) pair_namesakes(a, b->second);
    }
    pair_by_position();
    note_unread();
    finish(model_, shapes_, result_.slots, result_.givens);
    finish(other_, other_shapes_, result_.other_slots, result_.other_givens);
    return std::move(result_);
  }

 private:
  using Slots = std::map<std::string, size_t>;
  using Shapes = std::map<std::string, Shape>;

  void pair_namesakes(NodeId a, NodeId b) {
    const bool both_lack_values = !model_.analysis.graph[a].value && !other_.analysis.graph[b].value;
    // Only MXNet knows what is fed. A state that is an input there stays one, though the other model has it stored.
    const auto insists = [](const Variables& side, NodeId id) {
      return side.analysis.graph.dialect() != Dialect::onnx && side.is_fed(id);
    };
    const bool is_weight =
        (model_.is_surely_weight(a) || other_.is_surely_weight(b)) && !insists(model_, a) && !insists(other_, b);
    if (is_weight) weights_.insert(model_.name(a));
    if (is_weight && both_lack_values) result_.shared_weights.insert(model_.name(a));
    if (!is_weight && both_lack_values) pair(a, b);
  }

  // All that may be inputs, if the two have as many; else those that look like inputs.
  void pair_by_position() {
    const auto left = [&](const std::vector<NodeId>& ids) { return unpaired(model_, ids, result_.slots); };
    const auto right = [&](const std::vector<NodeId>& ids) { return unpaired(other_, ids, result_.other_slots); };
    const auto choices = {std::pair(left(model_.possible_inputs), right(other_.possible_inputs)),
                          std::pair(left(model_.inputs), right(other_.possible_inputs)),
                          std::pair(left(model_.possible_inputs), right(other_.inputs)),
                          std::pair(left(model_.inputs), right(other_.inputs))};
    const auto is_even = [](const auto& choice) { return choice.first.size() == choice.second.size(); };
    const auto& [ours, theirs] = *std::find_if(choices.begin(), std::prev(choices.end()), is_even);
    for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) pair(ours[i], theirs[i]);
  }

  std::vector<NodeId> unpaired(const Variables& side, std::vector<NodeId> ids, const Slots& slots) const {
    std::erase_if(ids, [&](NodeId id) { return slots.contains(side.name(id)) || weights_.contains(side.name(id)); });
    return ids;
  }

  void pair(NodeId a, NodeId b) {
    result_.slots[model_.name(a)] = result_.other_slots[other_.name(b)] = next_slot_++;
    if (model_.analysis.roles[a] == Role::label || std::ranges::binary_search(other_.unread, b)) return;
    const TensorFacts& first = model_.analysis.facts[{a}];
    const TensorFacts& second = other_.analysis.facts[{b}];
    const auto report = [&](OtherInput::Kind kind) {
      result_.suspects.push_back(Suspect::at(a, b, OtherInput{kind, {first, second}}));
    };
    if (first.dtype && second.dtype && first.dtype != second.dtype) report(OtherInput::Kind::dtype);
    const bool ranked = first.shape.has_rank() && second.shape.has_rank();
    Shape shape = first.shape.has_rank() ? first.shape : second.shape;
    bool clashes = ranked && first.shape.rank() != second.shape.rank();
    bool narrows = false;
    for (int64_t axis = 0; shape.has_rank() && axis < shape.rank(); ++axis) {
      const Dim own = shape[axis];
      const Dim theirs = ranked && axis < second.shape.rank() ? second.shape[axis] : Dim();
      clashes |= own.is_number() && theirs.is_number() && own != theirs;
      narrows |= own.is_symbolic() && own.is_printable() && theirs.is_number();
      shape[axis] = shared_size(own, theirs, model_.name(a), axis);
    }
    if (clashes || narrows) report(clashes ? OtherInput::Kind::shape : OtherInput::Kind::fixed_size);
    shapes_[model_.name(a)] = other_shapes_[other_.name(b)] = shape;
  }

  void note_unread() {
    for (const NodeId b : other_.unread) {
      const auto namesake = model_.by_name.find(other_.name(b));
      const NodeId a = namesake == model_.by_name.end() ? kNoNode : namesake->second;
      if (a == kNoNode || model_.analysis.roles[a] != Role::input)
        result_.suspects.push_back(Suspect::at(a, b, UnusedInput()));
    }
  }

  void finish(const Variables& side, const Shapes& shapes, Slots& slots, Givens& givens) {
    bool changes = false;
    for (NodeId id = 0; id < side.analysis.graph.size(); ++id) {
      const std::string& name = side.name(id);
      if (!side.analysis.graph[id].is_variable() || weights_.contains(name)) continue;
      // What has no counterpart is an input of its own, unless it is read as a weight.
      const bool is_weight = side.is_surely_weight(id) || side.is_likely_weight(id);
      if (!is_weight && !slots.contains(name)) slots[name] = next_slot_++;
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
