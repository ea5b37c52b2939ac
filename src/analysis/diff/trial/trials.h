// Runs both models, or the region around a difference in both, with the same random numbers going in.
// Numbers can show that a difference is real, or that it is undone further on. They prove nothing equal.
//
//   Trials      chooses the region, and tries sizes, crops and samplings within a budget
//   Trial       follows the difference through the region, for one such choice
//   Experiment  compares two tensors
//   Run         computes them
#pragma once

#include <vector>

#include "analysis/diff/trial/trial.h"

namespace mxviz::diff {

// Pairs are given by their index in the alignment.
class Trials {
 public:
  // `sizes` are the choices for the named sizes.
  Trials(const Aligned& models, std::vector<Sizes> sizes);

  Trial run_whole();  // from the inputs to the outputs
  // A `thorough` trial looks further, and checks for noise. That is for the one which may decide the verdict.
  Trial run_from(size_t pair, bool thorough);
  // Later trials give both sides our result at that pair, and do not look past it.
  void take_as_fixed(size_t pair) { is_fixed_[pair] = true; }

  bool are_models_short() const;                             // no longer than the region of one trial may be
  std::vector<size_t> differences_after(size_t pair) const;  // the pairs just after it that differ too

 private:
  struct Plan {
    std::vector<size_t> pairs;  // that are observed, in data-flow order; none when the outputs are
    Region region;
    bool thorough;
    bool has_wide_window = false;  // on a small piece, the edge of such a window would see only padding
  };
  struct Attempt {
    Crop::Kind crop;
    bool is_small;  // it gets little work, but does not count against the budget
  };

  const Pair& pair_at(size_t pair) const { return models_.alignment.pairs[pair]; }
  std::vector<size_t> pairs_from(size_t pair, size_t most) const;
  void include(size_t pair, Plan& plan) const;
  void include_term(Which side, TermId term, bool differs, Plan& plan) const;
  void include_other_branches(size_t pair, Plan& plan) const;

  Trial carry_out(const Plan& plan);
  bool try_all_crops(const Plan& plan, const Sizes& sizes, Trial& best);
  Trial try_all_samplings(const Plan& plan, const Sizes& sizes, Attempt attempt);
  Trial try_sampling(const Plan& plan, const Sizes& sizes, Attempt attempt, const Sampling& sampling);

  const Aligned& models_;
  TensorMap tensors_;
  std::vector<Sizes> sizes_;
  PairReaders readers_;
  std::vector<size_t> differing_pairs_;
  std::vector<bool> is_fixed_;  // by pair
  double work_left_;
};

}  // namespace mxviz::diff
