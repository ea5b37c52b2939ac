#include "analysis/diff/matches.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/diff/sorting.h"
#include "base/graph/disjoint_sets.h"

namespace mxviz::diff {
namespace {

// Where each model has Relu(x) twice, all four terms have one number. Going back from the outputs tells which two
// belong together: those that are read by a pair.
class ClosestPairs {
 public:
  explicit ClosestPairs(const Aligned& models)
      : models_(models), is_in_mismatch_(models.sides.ours.form().terms.size()) {
    for (const Which side : kBothSides) is_taken_[side].resize(models.form(side).terms.size());
    for (const Mismatch& mismatch : models.alignment.mismatches) {
      for (const TermId id : mismatch.terms) is_in_mismatch_[id] = true;
    }
  }

  std::vector<Both<TermId>> find() {
    const std::vector<Pair>& pairs = models_.alignment.pairs;
    size_t followed = 0;
    for (size_t index = pairs.size(); index-- > 0;) {
      const Pair& pair = pairs[index];
      const bool are_free = !is_taken_.ours[pair.model] && !is_taken_.theirs[pair.other];
      if (are_free || !pair.is_clean()) take(term_ids(pair));
      for (; followed < taken_.size(); ++followed) take_operands_of(taken_[followed]);
    }
    return std::move(taken_);
  }

 private:
  void take(Both<TermId> ids) {
    if (is_taken_.ours[ids.ours] && is_taken_.theirs[ids.theirs]) return;
    is_taken_.ours[ids.ours] = true;
    is_taken_.theirs[ids.theirs] = true;
    taken_.push_back(ids);
  }

  void take_operands_of(Both<TermId> ids) {
    const Term& ours = models_.form(Which::ours)[ids.ours];
    const Term& theirs = models_.form(Which::theirs)[ids.theirs];
    const auto links_equals = [&](const Link& link) {
      return are_equal_data(operand_at(ours, link.model), operand_at(theirs, link.other));
    };
    const bool are_crossed = ours.is_commutative() && !links_equals({0, 0}) && !links_equals({1, 1});
    for (const Link& link : are_crossed ? crossed() : in_order(ours, theirs)) {
      if (links_equals(link)) take({ours.operands[link.model].term, theirs.operands[link.other].term});
    }
  }

  bool are_equal_data(const Operand& ours, const Operand& theirs) const {
    if (!models_.form(Which::ours).is_data(ours) || !theirs.present() || is_in_mismatch_[ours.term]) return false;
    return models_.alignment.numbers[ours.term] == models_.alignment.other_numbers[theirs.term];
  }

  const Aligned& models_;
  std::vector<bool> is_in_mismatch_;  // by our term
  Both<std::vector<bool>> is_taken_;  // by term
  std::vector<Both<TermId>> taken_;
};

// Joins the nodes of both models into groups. Here the other model's nodes are numbered after the first model's.
class Grouping {
 public:
  explicit Grouping(Sides sides)
      : sides_(sides),
        our_count_(sides.ours.given().graph.size()),
        count_(our_count_ + sides.theirs.given().graph.size()),
        groups_(count_),
        is_placed_(count_) {}

  void join_steps(Steps ours, Steps theirs) {
    std::vector<NodeId> ids = sides_.ours.origins(ours);
    for (const NodeId id : sides_.theirs.origins(theirs)) ids.push_back(our_count_ + id);
    for (const NodeId id : ids) join(ids.front(), id);
  }

  // Step by step where the steps correspond, and the rest as one group:
  //
  //   Conv, BatchNorm  and  Conv, BatchNorm  are two groups
  //   Conv, BatchNorm  and  Conv             are one
  void join_terms(const Term& ours, const Term& theirs) {
    Both<std::vector<NodeId>> rest = {ours.steps, theirs.steps};
    join_input_stages(ours, theirs, rest);
    join_last_stages(ours, theirs, rest);

    const bool correspond = ours.stages.empty() && rest.ours.size() == rest.theirs.size();
    if (!correspond) return join_steps(rest.ours, rest.theirs);
    for (size_t i = 0; i < rest.ours.size(); ++i) join_two_steps(rest.ours[i], rest.theirs[i]);
  }

  // A Flatten or a Dropout is no term. It is paired with one like it that follows the same group on the other side.
  void pair_nodes_without_terms() {
    const std::vector<NodeId> group_before = groups_before();
    std::unordered_map<NodeId, std::vector<NodeId>> theirs_after;  // by group
    for (NodeId theirs = our_count_; theirs < count_; ++theirs) {
      if (!is_placed_[theirs] && group_before[theirs] != kNoNode) theirs_after[group_before[theirs]].push_back(theirs);
    }
    for (const Likeness is_like : {&Grouping::have_one_name, &Grouping::reshape_alike}) {
      for (NodeId ours = 0; ours < our_count_; ++ours) {
        if (is_placed_[ours] || group_before[ours] == kNoNode) continue;
        pair_with_one_of(ours, theirs_after[group_before[ours]], is_like);
      }
    }
  }

  // What is left helps another node: it works out a shape, prepares weights, or reshapes for an operator.
  void attach_helpers() {
    const std::vector<bool> is_data = data_nodes();
    std::vector<NodeId> placed_reader(count_, kNoNode);  // the nearest
    for (NodeId id = count_; id-- > 0;) {
      const bool is_mxnet_operator = is_data[id] && is_ours(id) && sides_.ours.is_mxnet();
      const bool is_helper = !is_placed_[id] && !node(id).is_variable() && !is_mxnet_operator;
      if (is_helper) attach_helper(id, placed_reader[id], is_data[id]);

      const NodeId reader = is_placed_[id] ? id : placed_reader[id];
      if (reader == kNoNode) continue;
      for (const TensorRef input : node(id).inputs) {
        if (input.present()) placed_reader[offset(id) + input.node] = reader;
      }
    }
  }

  // In the order of our nodes. A group that has none comes after the last of ours that it depends on.
  std::vector<Match> matches() {
    struct Group {
      Match match;
      NodeId place;  // as one of our nodes
    };
    std::vector<Group> groups;
    std::unordered_map<NodeId, size_t> index_by_root;
    std::vector<NodeId> latest_place(count_);  // among the groups that a node depends on
    for (NodeId id = 0; id < count_; ++id) {
      if (node(id).is_variable() && !is_input(id)) continue;
      latest_place[id] = latest_among_inputs(id, latest_place);

      const auto [entry, is_new] = index_by_root.try_emplace(root(id), groups.size());
      if (is_new) groups.push_back({.place = is_ours(id) ? id : latest_place[id]});
      Group& group = groups[entry->second];
      latest_place[id] = std::max(latest_place[id], group.place);
      std::vector<NodeId>& members = is_ours(id) ? group.match.nodes : group.match.other_nodes;
      members.push_back(id - offset(id));
    }

    sort_stably(groups, &Group::place);
    std::vector<Match> ordered;
    ordered.reserve(groups.size());
    for (Group& group : groups) ordered.push_back(std::move(group.match));
    return ordered;
  }

 private:
  using Likeness = bool (Grouping::*)(NodeId ours, NodeId theirs) const;

  bool is_ours(NodeId id) const { return id < our_count_; }
  NodeId offset(NodeId id) const { return is_ours(id) ? 0 : our_count_; }
  const Analysis& analysis(NodeId id) const { return sides_[theirs_if(!is_ours(id))].given(); }
  const Node& node(NodeId id) const { return analysis(id).graph[id - offset(id)]; }
  bool is_input(NodeId id) const { return analysis(id).roles[id - offset(id)] == Role::input; }
  const Shape& result_shape(NodeId id) const { return analysis(id).facts[{id - offset(id)}].shape; }
  bool changes_shape(NodeId id) const { return result_shape(id) != analysis(id).facts[node(id).inputs[0]].shape; }

  // Of its first input; kNoNode if it has none.
  NodeId producer_of(NodeId id) const {
    const std::vector<TensorRef>& inputs = node(id).inputs;
    return inputs.empty() || !inputs[0].present() ? kNoNode : offset(id) + inputs[0].node;
  }

  NodeId latest_among_inputs(NodeId id, const std::vector<NodeId>& places) const {
    NodeId latest = 0;
    for (const TensorRef input : node(id).inputs) {
      if (input.present()) latest = std::max(latest, places[offset(id) + input.node]);
    }
    return latest;
  }

  // A group's root is its first node, and so one of ours if it has any.
  NodeId root(NodeId id) { return static_cast<NodeId>(groups_.find(id)); }

  void join(NodeId a, NodeId b) {
    is_placed_[a] = true;
    is_placed_[b] = true;
    groups_.join(a, b);
  }

  void join_two_steps(NodeId ours, NodeId theirs) { join_steps({&ours, 1}, {&theirs, 1}); }

  void join_input_stages(const Term& ours, const Term& theirs, Both<std::vector<NodeId>>& rest) {
    if (ours.input_stages.size() != theirs.input_stages.size()) return;
    for (size_t i = 0; i < ours.input_stages.size(); ++i) {
      join_two_steps(ours.input_stages[i].node, theirs.input_stages[i].node);
      std::erase(rest.ours, ours.input_stages[i].node);
      std::erase(rest.theirs, theirs.input_stages[i].node);
    }
  }

  // From the last stage back: all if the two have as many, else for as long as they are the same.
  void join_last_stages(const Term& ours, const Term& theirs, Both<std::vector<NodeId>>& rest) {
    const bool have_as_many = ours.stages.size() == theirs.stages.size();
    for (size_t from_end = 1; from_end <= std::min(ours.stages.size(), theirs.stages.size()); ++from_end) {
      const Stage& a = ours.stages[ours.stages.size() - from_end];
      const Stage& b = theirs.stages[theirs.stages.size() - from_end];
      const bool correspond = have_as_many || (a.affine.is_known() && same_affine(a.affine, b.affine));
      if (!correspond) return;

      join_two_steps(a.node, b.node);
      // A Conv's bias is a stage of the Conv itself, which also has to join the rest.
      if (a.node != ours.steps.front()) std::erase(rest.ours, a.node);
      if (b.node != theirs.steps.front()) std::erase(rest.theirs, b.node);
    }
  }

  // By node: the group that it is in, or else the one whose elements it hands on.
  std::vector<NodeId> groups_before() {
    std::vector<NodeId> group(count_, kNoNode);
    for (NodeId id = 0; id < count_; ++id) {
      if (is_placed_[id]) {
        group[id] = root(id);
      } else if (producer_of(id) != kNoNode && node(id).op != "Shape") {
        group[id] = group[producer_of(id)];
      }
    }
    return group;
  }

  void pair_with_one_of(NodeId ours, std::vector<NodeId>& candidates, Likeness is_like) {
    constexpr size_t kMostTries = 64;
    for (size_t i = 0; i < std::min(candidates.size(), kMostTries); ++i) {
      if (!(this->*is_like)(ours, candidates[i])) continue;
      join(ours, candidates[i]);
      candidates.erase(candidates.begin() + static_cast<ptrdiff_t>(i));
      return;
    }
  }

  // An exporter gives the name of an MXNet node to an ONNX node, or to its output.
  bool have_one_name(NodeId ours, NodeId theirs) const {
    const std::string& name = node(ours).name;
    const Node& exported = node(theirs);
    return exported.name == name || (!exported.outputs.empty() && exported.outputs[0].name == name);
  }

  bool reshape_alike(NodeId ours, NodeId theirs) const {
    if (result_shape(ours) != result_shape(theirs)) return false;
    if (changes_shape(ours)) return changes_shape(theirs);
    const std::string& op = node(theirs).op;
    return op == "Identity" || op == "Dropout" || op == node(ours).op;
  }

  // A helper goes with its reader, unless it has none or finishes the work of the node before it.
  void attach_helper(NodeId id, NodeId reader, bool is_data) {
    const NodeId producer = producer_of(id);
    const bool follows_group = is_data && producer != kNoNode && is_placed_[producer] && !node(producer).is_variable();
    if (follows_group && (reader == kNoNode || finishes(id, producer))) {
      join(producer, id);
    } else if (reader != kNoNode) {
      join(reader, id);
    }
  }

  // As the last Reshape of "Reshape, Gemm, Reshape" does, which gives the shape that our FullyConnected has.
  bool finishes(NodeId id, NodeId producer) {
    const NodeId first = root(producer);
    if (have_one_name(first, id) || node(id).name == node(producer).name) return true;
    return result_shape(id) == result_shape(first) && changes_shape(id);
  }

  // By node: it depends on the values of an input, and not only on its shape.
  std::vector<bool> data_nodes() const {
    std::vector<bool> is_data(count_);
    for (NodeId id = 0; id < count_; ++id) {
      const auto reads_data = [&](TensorRef input) { return input.present() && is_data[offset(id) + input.node]; };
      is_data[id] = is_input(id) || (node(id).op != "Shape" && std::ranges::any_of(node(id).inputs, reads_data));
    }
    return is_data;
  }

  Sides sides_;
  NodeId our_count_;
  NodeId count_;
  DisjointSets groups_;
  std::vector<bool> is_placed_;  // in a group, if only in one of its own
};

std::vector<NodeId> unpaired_steps(const Form& form, const std::vector<TermId>& terms,
                                   const std::vector<bool>& is_paired) {
  std::vector<NodeId> steps;
  for (const TermId id : terms) {
    std::ranges::copy_if(form[id].steps, std::back_inserter(steps), [&](NodeId step) { return !is_paired[step]; });
  }
  return steps;
}

// Steps that replace each other are one group. A step that is missing or extra is a group of its own.
void group_mismatch(const std::vector<NodeId>& ours, const std::vector<NodeId>& theirs, Grouping& grouping) {
  if (!ours.empty() && !theirs.empty()) return grouping.join_steps(ours, theirs);
  for (const NodeId& step : ours) grouping.join_steps({&step, 1}, {});
  for (const NodeId& step : theirs) grouping.join_steps({}, {&step, 1});
}

}  // namespace

std::vector<Match> matches_of(const Aligned& models) {
  const auto& [model, other] = models.sides;
  Grouping grouping(models.sides);

  Both<std::vector<bool>> is_paired;  // by step
  for (const Which side : kBothSides) is_paired[side].resize(models.sides[side].graph().size());
  for (const Both<TermId> ids : ClosestPairs(models).find()) {
    const Term& ours = model.form()[ids.ours];
    const Term& theirs = other.form()[ids.theirs];
    if (ours.op == kOutput) continue;
    grouping.join_terms(ours, theirs);
    for (const NodeId step : ours.steps) is_paired.ours[step] = true;
    for (const NodeId step : theirs.steps) is_paired.theirs[step] = true;
  }

  for (const Mismatch& mismatch : models.alignment.mismatches) {
    group_mismatch(unpaired_steps(model.form(), mismatch.terms, is_paired.ours),
                   unpaired_steps(other.form(), mismatch.other_terms, is_paired.theirs), grouping);
  }
  grouping.pair_nodes_without_terms();
  grouping.attach_helpers();
  return grouping.matches();
}

}  // namespace mxviz::diff
