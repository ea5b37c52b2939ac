// What the files of this folder share: the pair that is being explained, and a function for each way it can differ.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "analysis/diff/aligned.h"
#include "analysis/diff/explain/suspect.h"

namespace mxviz::diff {

// What is kept from one pair to the next.
struct Explanation {
  explicit Explanation(const Aligned& models);

  // A search for swapped weights goes through all layers, so there are only a few. False when they are used up.
  bool take_search();

  const Aligned& models;
  Suspects suspects;
  Both<std::vector<bool>> is_paired;  // by step
  // Terms with a stage that the opposite side has as a term of its own, and which was compared with that.
  Both<std::set<TermId>> has_moved_stage;
  // By our term: the pair since which its shape differs from theirs. See shapes.cpp.
  std::vector<std::optional<size_t>> shape_differs_since;

 private:
  size_t searches_left_ = 64;
};

// One pair of terms, while it is explained.
struct Focus {
  Focus(Explanation& explanation, size_t index);

  const Form& form(Which side) const { return sides[side].form(); }
  Both<const Operand&> operands(const Link& link) const { return models.operands(pair, link); }
  bool is_output() const { return terms.ours.op == kOutput; }
  Both<Steps> all_steps() const { return {terms.ours.steps, terms.theirs.steps}; }
  Both<Steps> main_steps() const { return {Steps(terms.ours.steps).first(1), Steps(terms.theirs.steps).first(1)}; }

  // The first of each side's steps is its subject.
  Suspect suspect(Cause cause, Both<Steps> steps) const;
  Suspect& add(Cause cause, Both<Steps> steps) const;  // the reference holds until the next is added
  Suspect& add(Cause cause) const { return add(std::move(cause), all_steps()); }
  void involve(Suspect& suspect, Both<Steps> steps) const;

  Explanation& explanation;
  const Aligned& models;
  Sides sides;
  size_t index;  // of the pair
  const Pair& pair;
  Both<const Term&> terms;
};

// steps.cpp
void explain_mismatches(const Focus& here);
void explain_moved_stage(const Focus& here);

// attributes.cpp
Cause cause_in_attributes(const Focus& here);
const Node& step_with_attributes(const Side& side, const Term& term);  // in a Softmax that is spelt out, the sum
// The axes of `shape` that make up runs of `count` elements, each `inner` apart: in 2×3×4, 12 and 1 are axes 1 and 2.
std::optional<Ints> axes_of_run(const Shape& shape, const Dim& count, const Dim& inner);

// shapes.cpp
Shape shape_read(const Side& side, const Operand& operand);  // as the graph has it, not as the term sees it
bool reads_other_shape(const Focus& here);
void explain_shapes_read(const Focus& here);
void record_result_shape(const Focus& here);

// dtypes.cpp
void explain_dtype(const Focus& here);
std::vector<bool> explain_quantisation(Explanation& explanation);  // by pair: that is all there is to say of it
void explain_half_precision(Explanation& explanation);

// constants.cpp
void explain_layer(const Focus& here);
void explain_constants(const Focus& here);
Suspect& explain_values(const Focus& here, Both<const Weights&> values, Both<TensorRef> tensors, Both<Steps> steps);

// scales.cpp
void explain_stages(const Focus& here);
void explain_stage(const Focus& here, const Stage& ours, const Stage& theirs);
void explain_whole_map(const Focus& here);

// epsilons.cpp
void explain_epsilons(const Focus& here);
// If a BatchNorm of ours, folded with another epsilon, would scale the channels by these factors.
std::optional<Suspect> folded_epsilon(const Focus& here, const std::vector<double>& factors);

// edge_cases.cpp
void explain_edge_cases(const Focus& here);

}  // namespace mxviz::diff
