#include "analysis/diff/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/infer/weight_signs.h"

namespace mxviz::diff {
namespace {

// By node: some output depends on it.
std::vector<bool> needed_nodes(const Graph& graph) {
  std::vector<bool> is_needed(graph.size());
  for (const TensorRef head : graph.heads) is_needed[head.node] = true;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (!is_needed[id]) continue;
    for (const TensorRef input : graph[id].inputs) {
      if (input.present()) is_needed[input.node] = true;
    }
  }
  return is_needed;
}

// The variables of one model. Those of one name are one input, and the first stands for all.
class Variables {
 public:
  explicit Variables(const Analysis& analysis)
      : analysis(analysis), feeds_only_weights_(feeds_only_weights(analysis.graph)) {
    const std::vector<bool> is_needed = needed_nodes(analysis.graph);
    for (NodeId id = 0; id < analysis.graph.size(); ++id) {
      if (!node(id).is_variable() || by_name.contains(name(id))) continue;
      by_name.emplace(name(id), id);

      if (is_needed[id] && !is_surely_weight(id) && role(id) != Role::label) possible_inputs.push_back(id);
      if (role(id) != Role::input) continue;
      if (is_needed[id]) {
        likely_inputs.push_back(id);
      } else {
        unused_inputs.push_back(id);
      }
    }
  }

  const Node& node(NodeId id) const { return analysis.graph[id]; }
  const std::string& name(NodeId id) const { return node(id).name; }
  Role role(NodeId id) const { return analysis.roles[id]; }

  bool is_likely_weight(NodeId id) const {
    if (is_fed(id)) return false;
    const auto takes_weight = [&](const Use& use) { return is_weight_slot(node(use.node).slot(use.input)); };
    return feeds_only_weights_[id] || std::ranges::any_of(analysis.graph.uses(id), takes_weight);
  }

  // A variable whose shape follows from the rest may still be an input, such as a mask. And an ONNX file cannot tell
  // an input from a weight that was left out of it.
  bool is_surely_weight(NodeId id) const {
    if (is_fed(id)) return false;
    if (node(id).value) return true;
    return is_mxnet() && (is_likely_weight(id) || is_marked_as_learnt(node(id)));
  }

  // Only MXNet knows what is fed. An RNN's state that is an input there stays one, though the other model stores it.
  bool is_surely_fed(NodeId id) const { return is_mxnet() && is_fed(id); }

  const Analysis& analysis;
  std::map<std::string, NodeId> by_name;
  std::vector<NodeId> likely_inputs;
  std::vector<NodeId> possible_inputs;  // all that are used, and not surely weights or labels
  std::vector<NodeId> unused_inputs;

 private:
  bool is_mxnet() const { return analysis.graph.dialect() != Dialect::onnx; }
  bool is_fed(NodeId id) const { return role(id) == Role::input || role(id) == Role::label; }

  std::vector<bool> feeds_only_weights_;
};

// A number wins over a name, and ours over theirs. Where neither has one, the size is named after its place: "data[0]".
Dim common_size(const Dim& ours, const Dim& theirs, const std::string& input, int64_t axis) {
  if (ours.is_number()) return ours;
  if (theirs.is_number()) return theirs;
  if (ours.is_printable()) return ours;
  return theirs.is_printable() ? theirs : Dim::named(fmt::format("{}[{}]", input, axis));
}

// The shape at which two inputs are compared.
struct CommonShape {
  Shape shape;
  bool clashes = false;     // 1×3 and 2×3
  bool fixes_name = false;  // N×3 and 2×3
};

CommonShape common_shape(const Shape& ours, const Shape& theirs, const std::string& input) {
  const bool have_ranks = ours.has_rank() && theirs.has_rank();
  CommonShape common{.shape = ours.has_rank() ? ours : theirs, .clashes = have_ranks && ours.rank() != theirs.rank()};
  if (!common.shape.has_rank()) return common;

  for (int64_t axis = 0; axis < common.shape.rank(); ++axis) {
    const Dim size = common.shape[axis];
    const Dim their_size = have_ranks && axis < theirs.rank() ? theirs[axis] : Dim();
    common.shape[axis] = common_size(size, their_size, input, axis);
    if (!their_size.is_number()) continue;
    common.clashes |= size.is_number() && size != their_size;
    common.fixes_name |= size.is_symbolic() && size.is_printable();
  }
  return common;
}

// A size that one inference made up means nothing to the next.
std::optional<Shape> without_made_up_sizes(Shape shape) {
  if (!shape.has_rank()) return std::nullopt;
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    if (!shape[axis].is_printable()) shape[axis] = {};
  }
  return shape;
}

class InputMatcher {
 public:
  InputMatcher(const Analysis& model, const Analysis& other) : model_(model), other_(other) {}

  InputPairing run() {
    for (const auto& [name, ours] : model_.by_name) {
      const auto theirs = other_.by_name.find(name);
      if (theirs != other_.by_name.end()) pair_by_name(ours, theirs->second);
    }
    pair_by_position();
    report_unused_inputs();
    for (const Which side : kBothSides) {
      add_unpaired_inputs(side);
      result_.givens[side] = new_givens(side);
    }
    return std::move(result_);
  }

 private:
  const Variables& variables(Which side) const { return side == Which::ours ? model_ : other_; }

  void pair_by_name(NodeId ours, NodeId theirs) {
    const std::string& name = model_.name(ours);
    const bool both_lack_values = !model_.node(ours).value && !other_.node(theirs).value;
    const bool is_fed = model_.is_surely_fed(ours) || other_.is_surely_fed(theirs);
    const bool is_weight = !is_fed && (model_.is_surely_weight(ours) || other_.is_surely_weight(theirs));

    if (is_weight) {
      common_weights_.insert(name);
      if (both_lack_values) result_.shared_weights.insert(name);
    } else if (both_lack_values) {
      pair(ours, theirs);
    }
  }

  // Takes the widest choice of variables that gives both sides as many; else the likely inputs, as far as they go.
  void pair_by_position() {
    const Both<std::vector<NodeId>> possible = {unpaired(Which::ours, model_.possible_inputs),
                                                unpaired(Which::theirs, other_.possible_inputs)};
    const Both<std::vector<NodeId>> likely = {unpaired(Which::ours, model_.likely_inputs),
                                              unpaired(Which::theirs, other_.likely_inputs)};
    if (possible.ours.size() == possible.theirs.size()) return pair_in_order(possible.ours, possible.theirs);
    if (likely.ours.size() == possible.theirs.size()) return pair_in_order(likely.ours, possible.theirs);
    if (possible.ours.size() == likely.theirs.size()) return pair_in_order(possible.ours, likely.theirs);
    pair_in_order(likely.ours, likely.theirs);
  }

  std::vector<NodeId> unpaired(Which side, std::vector<NodeId> ids) const {
    std::erase_if(ids, [&](NodeId id) {
      const std::string& name = variables(side).name(id);
      return result_.positions[side].contains(name) || common_weights_.contains(name);
    });
    return ids;
  }

  void pair_in_order(const std::vector<NodeId>& ours, const std::vector<NodeId>& theirs) {
    for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) pair(ours[i], theirs[i]);
  }

  void pair(NodeId ours, NodeId theirs) {
    const size_t position = next_position_++;
    result_.positions.ours[model_.name(ours)] = position;
    result_.positions.theirs[other_.name(theirs)] = position;
    if (model_.role(ours) == Role::label || std::ranges::binary_search(other_.unused_inputs, theirs)) return;

    const Both<TensorFacts> facts = {model_.analysis.facts[{ours}], other_.analysis.facts[{theirs}]};
    const auto report = [&](OtherInput::Kind kind) {
      result_.suspects.push_back(Suspect::at({ours, theirs}, OtherInput{kind, facts}));
    };
    const bool have_dtypes = facts.ours.dtype && facts.theirs.dtype;
    if (have_dtypes && facts.ours.dtype != facts.theirs.dtype) report(OtherInput::Kind::dtype);

    const CommonShape common = common_shape(facts.ours.shape, facts.theirs.shape, model_.name(ours));
    if (common.clashes) {
      report(OtherInput::Kind::shape);
    } else if (common.fixes_name) {
      report(OtherInput::Kind::fixed_size);
    }
    shapes_.ours[model_.name(ours)] = common.shape;
    shapes_.theirs[other_.name(theirs)] = common.shape;
  }

  void report_unused_inputs() {
    for (const NodeId theirs : other_.unused_inputs) {
      const auto same_name = model_.by_name.find(other_.name(theirs));
      const NodeId ours = same_name == model_.by_name.end() ? kNoNode : same_name->second;
      const bool is_our_input_too = ours != kNoNode && model_.role(ours) == Role::input;
      if (!is_our_input_too) result_.suspects.push_back(Suspect::at({ours, theirs}, UnusedInput()));
    }
  }

  bool may_be_input(const Node& node) const { return node.is_variable() && !common_weights_.contains(node.name); }

  // What has no counterpart is an input of its own, unless it is read as a weight.
  void add_unpaired_inputs(Which side) {
    const Variables& own = variables(side);
    InputPositions& positions = result_.positions[side];
    for (NodeId id = 0; id < own.analysis.graph.size(); ++id) {
      if (!may_be_input(own.node(id)) || positions.contains(own.name(id))) continue;
      if (own.is_surely_weight(id) || own.is_likely_weight(id)) continue;
      positions[own.name(id)] = next_position_++;
    }
  }

  // None if no input has changed its shape.
  Givens new_givens(Which side) const {
    const Variables& own = variables(side);
    Givens givens;
    bool has_changed = false;
    for (NodeId id = 0; id < own.analysis.graph.size(); ++id) {
      if (!may_be_input(own.node(id))) continue;
      const bool is_paired = shapes_[side].contains(own.name(id));
      if (!is_paired && own.role(id) != Role::input) continue;

      const TensorFacts& facts = own.analysis.facts[{id}];
      const Shape& shape = is_paired ? shapes_[side].at(own.name(id)) : facts.shape;
      if (shape != facts.shape) has_changed = true;
      givens[id] = {.shape = without_made_up_sizes(shape), .dtype = facts.dtype};
    }
    return has_changed ? givens : Givens();
  }

  const Variables model_;
  const Variables other_;
  std::set<std::string> common_weights_;       // names that both have, and that are no inputs
  Both<std::map<std::string, Shape>> shapes_;  // of paired inputs, by name
  size_t next_position_ = 0;
  InputPairing result_;
};

}  // namespace

InputPairing pair_inputs(const Analysis& model, const Analysis& other) { return InputMatcher(model, other).run(); }

}  // namespace mxviz::diff
