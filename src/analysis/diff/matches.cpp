#include "analysis/diff/matches.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/graph/disjoint_sets.h"

namespace mxviz::diff {
namespace {

using TermPairs = std::vector<std::pair<TermId, TermId>>;

// Terms that are alike all share one number. Going back from the outputs tells which of them belong together.
TermPairs closest_pairs(const Form& model, const Form& other, const Alignment& alignment) {
  std::vector<bool> taken(model.terms.size()), other_taken(other.terms.size()), in_gap(model.terms.size());
  for (const Mismatch& gap : alignment.mismatches) {
    for (const TermId id : gap.terms) in_gap[id] = true;
  }
  TermPairs pairs;
  const auto take = [&](TermId a, TermId b) {
    if (taken[a] && other_taken[b]) return;
    taken[a] = other_taken[b] = true;
    pairs.emplace_back(a, b);
  };
  size_t next = 0;
  for (auto pair = alignment.pairs.rbegin(); pair != alignment.pairs.rend(); ++pair) {
    if (!pair->is_clean() || (!taken[pair->model] && !other_taken[pair->other])) take(pair->model, pair->other);
    for (; next < pairs.size(); ++next) {
      const Term &first = model[pairs[next].first], &second = other[pairs[next].second];
      const auto alike = [&](const Link& link) {
        const Operand &x = operand_at(first, link.model), &y = operand_at(second, link.other);
        return model.is_data(x) && y.present() && !in_gap[x.term] &&
               alignment.numbers[x.term] == alignment.other_numbers[y.term];
      };
      const bool crosses = first.is_commutative() && !alike({0, 0}) && !alike({1, 1});
      for (const Link& link : crosses ? crossed() : in_order(first, second)) {
        if (alike(link)) take(first.operands[link.model].term, second.operands[link.other].term);
      }
    }
  }
  return pairs;
}

// Nodes of both graphs, the second's numbered after the first's, joined into groups.
class Grouping {
 public:
  Grouping(const Side& model, const Side& other)
      : model_(model),
        other_(other),
        offset_(model.given().graph.size()),
        groups_(offset_ + other.given().graph.size()),
        placed_(groups_.size()) {}

  void join_steps(std::span<const NodeId> steps, std::span<const NodeId> other_steps) {
    std::vector<NodeId> ids = model_.origins(steps);
    for (const NodeId id : other_.origins(other_steps)) ids.push_back(offset_ + id);
    for (const NodeId id : ids) join(ids.front(), id);
  }

  void join_terms(const Term& a, const Term& b) {
    std::vector<NodeId> steps = a.steps, other_steps = b.steps;
    for (size_t i = 0; a.input_stages.size() == b.input_stages.size() && i < a.input_stages.size(); ++i) {
      join_steps({&a.input_stages[i].node, 1}, {&b.input_stages[i].node, 1});
      std::erase(steps, a.input_stages[i].node);
      std::erase(other_steps, b.input_stages[i].node);
    }
    const bool parallel = a.stages.size() == b.stages.size();
    for (size_t back = 1; back <= std::min(a.stages.size(), b.stages.size()); ++back) {
      const Stage &first = a.stages[a.stages.size() - back], &second = b.stages[b.stages.size() - back];
      if (!parallel && (!first.affine.is_known() || !same_affine(first.affine, second.affine))) break;
      join_steps({&first.node, 1}, {&second.node, 1});
      if (first.node != a.steps[0]) std::erase(steps, first.node);
      if (second.node != b.steps[0]) std::erase(other_steps, second.node);
    }
    if (!a.stages.empty() || steps.size() != other_steps.size()) return join_steps(steps, other_steps);
    for (size_t i = 0; i < steps.size(); ++i) join_steps({&steps[i], 1}, {&other_steps[i], 1});
  }

  // Reshapes and the like are no terms. Each is paired with one that follows the same group on the other side.
  void pair_idle_nodes() {
    std::unordered_map<NodeId, std::vector<NodeId>> idle_after;  // by group
    std::vector<NodeId> after(groups_.size(), kNoNode);
    for (NodeId id = 0; id < groups_.size(); ++id) {
      const Node& own = node(id);
      const bool hands_on = !own.inputs.empty() && own.inputs[0].present() && own.op != "Shape";
      after[id] = is_placed(id) ? root(id) : hands_on ? after[base(id) + own.inputs[0].node] : kNoNode;
      if (id >= offset_ && !is_placed(id) && after[id] != kNoNode) idle_after[after[id]].push_back(id);
    }
    constexpr size_t kMostTries = 64;
    for (const bool by_name : {true, false}) {
      for (NodeId a = 0; a < offset_; ++a) {
        if (is_placed(a) || after[a] == kNoNode) continue;
        std::vector<NodeId>& idle = idle_after[after[a]];
        const auto end = idle.begin() + static_cast<ptrdiff_t>(std::min(idle.size(), kMostTries));
        const auto b = std::find_if(idle.begin(), end,
                                    [&](NodeId id) { return by_name ? is_named_after(id, a) : reshapes_alike(a, id); });
        if (b == end) continue;
        join(a, *b);
        idle.erase(b);
      }
    }
  }

  // What is left helps another node: it works out a shape, prepares weights, or reshapes for an operator.
  void attach_helpers() {
    std::vector<NodeId> reader(groups_.size(), kNoNode);
    const std::vector<bool> varies = varying_nodes();
    for (auto id = static_cast<NodeId>(groups_.size()); id-- > 0;) {
      const Node& own = node(id);
      const bool stands_alone = varies[id] && id < offset_ && model_.is_mxnet();
      if (!is_placed(id) && !own.is_variable() && !stands_alone) {
        const NodeId producer =
            own.inputs.empty() || !own.inputs[0].present() ? kNoNode : base(id) + own.inputs[0].node;
        const bool follows = varies[id] && producer != kNoNode && is_placed(producer) &&
                             !node(producer).is_variable() && (reader[id] == kNoNode || finishes(id, producer));
        if (follows || reader[id] != kNoNode) join(follows ? producer : reader[id], id);
      }
      for (const TensorRef input : own.inputs) {
        if (input.present() && (is_placed(id) || reader[id] != kNoNode))
          reader[base(id) + input.node] = is_placed(id) ? id : reader[id];
      }
    }
  }

  std::vector<Match> matches() {
    std::vector<Match> groups;
    std::vector<std::pair<NodeId, NodeId>> places;  // the first node of the first graph that it is or follows
    std::unordered_map<NodeId, size_t> group_of;
    std::vector<NodeId> latest(groups_.size());
    for (NodeId id = 0; id < groups_.size(); ++id) {
      if (node(id).is_variable() && analysis(id).roles[id - base(id)] != Role::input) continue;
      for (const TensorRef input : node(id).inputs) {
        if (input.present()) latest[id] = std::max(latest[id], latest[base(id) + input.node]);
      }
      const auto [group, is_new] = group_of.try_emplace(root(id), groups.size());
      if (is_new) {
        groups.emplace_back();
        places.emplace_back(id < offset_ ? id : latest[id], id);
      }
      latest[id] = std::max(latest[id], places[group->second].first);
      (id < offset_ ? groups[group->second].nodes : groups[group->second].other_nodes).push_back(id - base(id));
    }
    std::vector<size_t> order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t group) { return places[group]; });
    std::vector<Match> ordered;
    ordered.reserve(order.size());
    for (const size_t group : order) ordered.push_back(std::move(groups[group]));
    return ordered;
  }

 private:
  NodeId base(NodeId id) const { return id < offset_ ? 0 : offset_; }
  const Analysis& analysis(NodeId id) const { return (id < offset_ ? model_ : other_).given(); }
  const Node& node(NodeId id) const { return analysis(id).graph[id - base(id)]; }
  const Shape& result(NodeId id) const { return analysis(id).facts[{id - base(id)}].shape; }
  bool changes_shape(NodeId id) const { return result(id) != analysis(id).facts[node(id).inputs[0]].shape; }
  bool is_placed(NodeId id) const { return placed_[id]; }

  // A group's root is its first node, and so of the first graph if it has any.
  NodeId root(NodeId id) { return static_cast<NodeId>(groups_.find(id)); }
  void join(NodeId a, NodeId b) {
    placed_[a] = placed_[b] = true;
    groups_.join(a, b);
  }

  bool is_named_after(NodeId b, NodeId a) const {
    return node(b).name == node(a).name || (!node(b).outputs.empty() && node(b).outputs[0].name == node(a).name);
  }
  bool reshapes_alike(NodeId a, NodeId b) const {
    const bool does_nothing = node(b).op == "Identity" || node(b).op == "Dropout";
    return result(a) == result(b) && (changes_shape(a) ? changes_shape(b) : does_nothing || node(a).op == node(b).op);
  }
  // It gives the producer's group the result that the first graph has there.
  bool finishes(NodeId id, NodeId producer) {
    const NodeId first = root(producer);
    return is_named_after(id, first) || node(id).name == node(producer).name ||
           (result(id) == result(first) && changes_shape(id));
  }

  std::vector<bool> varying_nodes() const {
    std::vector<bool> varies(groups_.size());
    for (NodeId id = 0; id < groups_.size(); ++id) {
      varies[id] = analysis(id).roles[id - base(id)] == Role::input ||
                   (node(id).op != "Shape" && std::ranges::any_of(node(id).inputs, [&](TensorRef input) {
                      return input.present() && varies[base(id) + input.node];
                    }));
    }
    return varies;
  }

  const Side &model_, &other_;
  NodeId offset_;
  DisjointSets groups_;
  std::vector<bool> placed_;  // in a group, if only one of its own
};

std::vector<NodeId> steps_of(const Form& form, const std::vector<TermId>& terms, const std::vector<bool>& paired) {
  std::vector<NodeId> steps;
  for (const TermId id : terms) {
    std::ranges::copy_if(form[id].steps, std::back_inserter(steps), [&](NodeId step) { return !paired[step]; });
  }
  return steps;
}

}  // namespace

std::vector<Match> matches_of(const Side& model, const Side& other, const Alignment& alignment) {
  Grouping grouping(model, other);
  std::vector<bool> paired(model.graph().size()), other_paired(other.graph().size());
  for (const auto& [a, b] : closest_pairs(model.form(), other.form(), alignment)) {
    const Term &first = model.form()[a], &second = other.form()[b];
    if (first.op == kOutput) continue;
    grouping.join_terms(first, second);
    for (const NodeId step : first.steps) paired[step] = true;
    for (const NodeId step : second.steps) other_paired[step] = true;
  }
  for (const Mismatch& gap : alignment.mismatches) {
    const std::vector<NodeId> steps = steps_of(model.form(), gap.terms, paired);
    const std::vector<NodeId> other_steps = steps_of(other.form(), gap.other_terms, other_paired);
    if (!steps.empty() && !other_steps.empty()) grouping.join_steps(steps, other_steps);
    for (const NodeId& step : steps) grouping.join_steps({&step, 1}, {});
    for (const NodeId& step : other_steps) grouping.join_steps({}, {&step, 1});
  }
  grouping.pair_idle_nodes();
  grouping.attach_helpers();
  return grouping.matches();
}

}  // namespace mxviz::diff
