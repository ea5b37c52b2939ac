// Runs both models, or the neighbourhood of a difference in both, with the same random numbers going in.
// Numbers can show that a difference is real, or that it is undone further on. They prove nothing equal.
#pragma once

#include <vector>

#include "analysis/diff/trial/chase.h"

namespace mxviz::diff {

class Trials {
 public:
  // `sizes` are the choices for the named sizes.
  Trials(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment,
         std::vector<Sizes> sizes);

  // From the inputs to the outputs.
  Trial run_whole();
  bool is_short() const;  // the models are no longer than a single trial may be
  // The first difference to be shown decides the verdict, so that trial is `thorough`: it looks further, and for noise.
  Trial run_from(size_t pair, bool thorough);
  bool changes_size(size_t pair) const;  // the two results surely have different numbers of elements
  // Later trials take the model's result there for both sides, and do not look past it.
  void take_as_fixed(size_t pair) { is_fixed_[pair] = true; }
  // The pairs just after it that differ too.
  std::vector<size_t> differences_after(size_t pair) const;

 private:
  struct Plan {
    std::vector<size_t> pairs;  // that are observed, in data-flow order; none when the outputs are
    Region region;
    bool thorough;
    bool has_wide_window = false;  // whose far taps would see only padding on a piece
  };

  bool is_clean(size_t pair) const { return alignment_.pairs[pair].is_clean(); }
  std::vector<size_t> pairs_after(size_t pair, size_t most) const;
  void include(size_t pair, Plan& plan) const;
  Trial carry_out(const Plan& plan);
  Trial with_all_draws(const Plan& plan, const Sizes& sizes, Crop::Kind crop, double most_steps);

  const Comparer& comparer_;
  const Alignment& alignment_;
  Anchors anchors_;
  std::vector<Sizes> sizes_;
  PairReaders readers_;
  std::vector<size_t> unclean_;
  std::vector<bool> is_fixed_;
  double steps_left_;  // for all trials that are not small
};

}  // namespace mxviz::diff
