// From an alignment to the causes of what differs in it. A "step" is a node of a side's ONNX graph.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/side.h"

namespace mxviz::diff {

using Steps = std::span<const NodeId>;

class Explainer {
 public:
  Explainer(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment);

  Suspects run();  // in the order of the pairs

 private:
  // explainer.cpp
  Suspect& add(Cause cause, Steps steps, Steps other_steps);  // the first of each is its subject
  Suspect& add(Cause cause) { return add(std::move(cause), ours().steps, theirs().steps); }
  void involve(Suspect& suspect, Steps steps, Steps other_steps) const;
  void find_quantised_pairs();
  const Pair& pair() const { return alignment_.pairs[pair_]; }
  const Term& ours() const { return model_.form()[pair().model]; }
  const Term& theirs() const { return other_.form()[pair().other]; }
  Steps our_step() const { return Steps(ours().steps).first(1); }
  Steps their_step() const { return Steps(theirs().steps).first(1); }
  std::pair<const Operand&, const Operand&> operands(const Link& link) const {
    return {operand_at(ours(), link.model), operand_at(theirs(), link.other)};
  }

  // gaps.cpp
  void explain_gaps();
  void explain_gap(size_t index);
  bool explain_unfused_stage(const Mismatch& gap);
  void explain_moved_stage();
  void explain_rewiring(const std::vector<size_t>& gaps);
  void drop_unfused(std::vector<TermId>& region, const Form& form, const Operand& fused, bool fused_in_other);
  void drop_common_stages(std::vector<TermId>& region, std::vector<TermId>& fused, bool fused_in_other) const;

  // terms.cpp
  void explain_pair();
  Cause cause_in_attributes() const;
  void explain_views();
  void explain_dtype();
  void trace_shape();
  std::optional<size_t> divergence_at(const Link& link) const;

  // corners.cpp
  void explain_corners();
  void explain_epsilons();
  void explain_precision();

  // numbers.cpp
  void explain_layer();
  bool explain_folded_epsilon(const Diagnosis& diagnosis);
  void explain_constants();
  Suspect& explain_constant(const Weights& a, const Weights& b, Both<TensorRef> sources, Steps steps,
                            Steps other_steps);
  void explain_leaves(const Link& link);
  TensorRef holder_of(const Weights& b, TensorRef except);

  // maps.cpp
  void explain_stages();
  void explain_stages(std::span<const Stage> a, std::span<const Stage> b);
  void explain_stage(const Stage& a, const Stage& b);
  void explain_map(const Affine& a, const Affine& b, Steps steps, Steps other_steps);
  std::optional<size_t> pair_shifted_oppositely();

  const Side &model_, &other_;
  const Comparer& comparer_;
  const Alignment& alignment_;
  Suspects suspects_;
  size_t pair_ = 0;                                // the one being explained
  std::vector<bool> paired_, other_paired_;        // by step
  std::vector<bool> is_explained_;                 // by pair
  std::set<TermId> unfused_, other_unfused_;       // their last stages stand apart on the other side
  std::vector<std::optional<size_t>> divergence_;  // by term: the pair since which its shape differs unreported
  size_t searches_left_ = 64;                      // for swapped weights; each goes through them all
};

// The axes of `shape` that make up runs of `count` elements, each `inner` apart: in 2×3×4, 12 and 1 are axes 1 and 2.
std::optional<Ints> axes_of_run(const Shape& shape, const Dim& count, const Dim& inner);

}  // namespace mxviz::diff
