#include "analysis/diff/trial/chase.h"

#include <algorithm>
#include <map>

namespace mxviz::diff {
namespace {

constexpr double kRounding = 3e-7;  // of one result in float32

void add_readers(const Form& form, size_t which, const Alignment& alignment, PairReaders& readers) {
  const auto term_of = [&](const Pair& pair) { return which == kModel ? pair.model : pair.other; };
  std::multimap<TermId, size_t> pairs_of;
  for (size_t index = 0; index < alignment.pairs.size(); ++index) {
    const Pair& pair = alignment.pairs[index];
    std::vector<TermId> terms = {term_of(pair)};
    for (const size_t gap : pair.mismatches) {
      const std::vector<TermId>& between =
          which == kModel ? alignment.mismatches[gap].terms : alignment.mismatches[gap].other_terms;
      terms.insert(terms.end(), between.begin(), between.end());
    }
    for (const TermId reader : terms) {
      for (const Operand& operand : form[reader].operands) {
        const auto [first, end] = pairs_of.equal_range(operand.term);
        std::for_each(first, end, [&](const auto& read) { readers[read.second].push_back(index); });
      }
    }
    if (!pairs_of.contains(term_of(pair)) || !pair.is_clean()) pairs_of.emplace(term_of(pair), index);
  }
}

class Chase {
 public:
  Chase(const Anchors& anchors, const Alignment& alignment, const PairReaders& readers, std::span<const size_t> pairs,
        Experiment& experiment)
      : anchors_(anchors), alignment_(alignment), readers_(readers), pairs_(pairs), experiment_(experiment) {}

  Trial run() {
    arrivals_[pairs_.front()] = {};
    for (const size_t pair : pairs_) {
      if (arrivals_.contains(pair)) visit(pair, arrivals_.at(pair));
    }
    std::erase(trial_.untried, pairs_.front());
    if (has_reached_output_) trial_.untried.clear();  // nothing can undo it there
    if (trial_.deviation > 0) {
      trial_.outcome = Trial::Outcome::differ;
    } else if (has_left_unseen_) {
      trial_.outcome = Trial::Outcome::unknown;
    } else if (trial_.passed.size() > 1) {
      trial_.outcome = Trial::Outcome::undone;
    } else {
      trial_.outcome = faintest_ > kRounding ? Trial::Outcome::faint : Trial::Outcome::same;
    }
    return std::move(trial_);
  }

 private:
  using Kind = Observation::Kind;
  using Tensors = std::vector<std::pair<TensorRef, TensorRef>>;
  struct Arrival {
    double deviation = 0;  // as last seen on the way
    bool is_lost = false;  // something on the way could not be run
  };

  const Term& term_of(const Pair& pair) const { return anchors_.side(kModel).form()[pair.model]; }

  // The worst. None for no tensors.
  std::optional<Observation> observe(const Tensors& tensors, bool as_outputs) {
    std::optional<Observation> worst;
    for (const auto& [ours, theirs] : tensors) {
      const Observation seen = experiment_.observe(ours, theirs, as_outputs);
      if (seen.kind != Kind::agree) return seen;
      if (!worst || seen.deviation > worst->deviation) worst = seen;
    }
    return worst;
  }

  // None if the graphs have no tensors for them, as where a Transpose was moved past the term.
  Tensors results_of(const Pair& pair) const {
    const Term& term = term_of(pair);
    const size_t outputs = term.op == kOutput ? 1 : anchors_.side(kModel).graph()[term.steps[0]].outputs.size();
    Tensors tensors;
    for (uint32_t index = 0; index < outputs; ++index) {
      const TensorRef ours = anchors_.tensor_of(kModel, pair.model, index);
      const TensorRef theirs = anchors_.tensor_of(kOther, pair.other, index);
      if (ours.present() && theirs.present()) tensors.emplace_back(ours, theirs);
    }
    return tensors;
  }

  // What the pair reads through its gaps, where that is all that differs.
  Tensors ends_of_gaps(const Pair& pair) const {
    if (pair.aspects.any()) return {};
    Tensors tensors;
    for (const size_t gap : pair.mismatches) {
      const Operand& x = operand_at(term_of(pair), alignment_.mismatches[gap].link.model);
      const Operand& y = operand_at(anchors_.side(kOther).form()[pair.other], alignment_.mismatches[gap].link.other);
      if (!x.present() || !y.present()) return {};
      tensors.emplace_back(anchors_.tensor_of(kModel, x.term, x.index), anchors_.tensor_of(kOther, y.term, y.index));
      if (!tensors.back().first.present() || !tensors.back().second.present()) return {};
    }
    return tensors;
  }

  void visit(size_t index, Arrival here) {
    const Pair& pair = alignment_.pairs[index];
    const bool is_output = term_of(pair).op == kOutput;
    std::optional<Observation> seen = here.is_lost ? Observation() : observe(results_of(pair), is_output);
    const bool has_failed = seen && seen->kind == Kind::failed;
    // A layer without weights cannot be run, but what goes into it can be compared.
    if (has_failed && !here.is_lost) seen = observe(ends_of_gaps(pair), false).value_or(Observation());
    const bool is_tried = !seen || seen->kind != Kind::failed;
    (is_tried || pair.is_clean() ? trial_.passed : trial_.untried).push_back(index);
    if (seen && seen->kind == Kind::agree) {
      faintest_ = std::max(faintest_, seen->deviation);
      return;
    }
    if (seen && seen->kind == Kind::differ) {
      here.deviation = seen->deviation;
      has_reached_output_ = has_reached_output_ || is_output;
    }
    here.is_lost = has_failed;
    go_on(index, here);
  }

  void go_on(size_t pair, const Arrival& here) {
    bool leaves = here.is_lost || readers_[pair].empty();
    for (const size_t reader : readers_[pair]) {
      if (!std::ranges::binary_search(pairs_, reader)) {
        leaves = true;
        continue;
      }
      Arrival& next = arrivals_[reader];
      next = {std::max(next.deviation, here.deviation), next.is_lost || here.is_lost};
    }
    if (!leaves) return;
    trial_.deviation = std::max(trial_.deviation, here.deviation);
    has_left_unseen_ = has_left_unseen_ || here.deviation == 0;
  }

  const Anchors& anchors_;
  const Alignment& alignment_;
  const PairReaders& readers_;
  std::span<const size_t> pairs_;
  Experiment& experiment_;
  std::map<size_t, Arrival> arrivals_;
  Trial trial_;
  double faintest_ = 0;
  bool has_left_unseen_ = false;
  bool has_reached_output_ = false;
};

}  // namespace

// Each side has readers of its own: after a missing shortcut, only one of them reads the block's input.
PairReaders readers_of_pairs(const Anchors& anchors, const Alignment& alignment) {
  PairReaders readers(alignment.pairs.size());
  for (const size_t which : {kModel, kOther}) add_readers(anchors.side(which).form(), which, alignment, readers);
  return readers;
}

Trial compare_outputs(const Anchors& anchors, Experiment& experiment) {
  const std::vector<TermId>& outputs = anchors.side(kModel).form().outputs;
  const std::vector<TermId>& other_outputs = anchors.side(kOther).form().outputs;
  Trial trial{.outcome = Trial::Outcome::same};
  for (size_t slot = 0; slot < outputs.size(); ++slot) {
    const Observation seen = experiment.observe(anchors.tensor_of(kModel, outputs[slot], 0),
                                                anchors.tensor_of(kOther, other_outputs[slot], 0), true);
    if (seen.kind == Observation::Kind::differ) return {.outcome = Trial::Outcome::differ, .deviation = seen.deviation};
    if (seen.kind == Observation::Kind::failed) trial.outcome = Trial::Outcome::unknown;
    if (seen.deviation > kRounding && trial.outcome == Trial::Outcome::same) trial.outcome = Trial::Outcome::faint;
  }
  return trial;
}

Trial chase(const Anchors& anchors, const Alignment& alignment, const PairReaders& readers,
            std::span<const size_t> pairs, Experiment& experiment) {
  return Chase(anchors, alignment, readers, pairs, experiment).run();
}

}  // namespace mxviz::diff
