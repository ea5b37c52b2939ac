#include "analysis/diff/trial/trial.h"

#include <algorithm>
#include <map>

namespace mxviz::diff {
namespace {

// For results that agree.
Trial::Outcome same_or_faint(double deviation) {
  constexpr double kRounding = 3e-7;  // of one result in float32
  return deviation > kRounding ? Trial::Outcome::faint : Trial::Outcome::same;
}

// The pair's own term on that side, and the terms in its mismatches.
std::vector<TermId> terms_up_to(const Alignment& alignment, const Pair& pair, Which side) {
  std::vector<TermId> terms = {term_ids(pair)[side]};
  for (const size_t index : pair.mismatches) {
    std::ranges::copy(term_ids(alignment.mismatches[index])[side], std::back_inserter(terms));
  }
  return terms;
}

void add_readers(const Aligned& models, Which side, PairReaders& readers) {
  // A term that equals several is in several pairs. The first stands for all that are clean.
  std::multimap<TermId, size_t> pairs_by_term;
  for (size_t index = 0; index < models.alignment.pairs.size(); ++index) {
    const Pair& pair = models.alignment.pairs[index];
    for (const TermId reader : terms_up_to(models.alignment, pair, side)) {
      for (const Operand& operand : models.form(side)[reader].operands) {
        const auto [first, end] = pairs_by_term.equal_range(operand.term);
        for (auto read = first; read != end; ++read) readers[read->second].push_back(index);
      }
    }
    const TermId term = term_ids(pair)[side];
    if (!pair.is_clean() || !pairs_by_term.contains(term)) pairs_by_term.emplace(term, index);
  }
}

// Goes from pair to reader, and stops on each way where the two sides agree.
class Follower {
 public:
  Follower(const TensorMap& tensors, const PairReaders& readers, std::span<const size_t> pairs, Experiment& experiment)
      : tensors_(tensors), models_(tensors.models), readers_(readers), pairs_(pairs), experiment_(experiment) {}

  Trial run() {
    arrivals_[pairs_.front()] = {};
    for (const size_t index : pairs_) {
      if (arrivals_.contains(index)) visit(index, arrivals_.at(index));
    }

    std::erase(trial_.untried, pairs_.front());
    if (shows_at_output_) trial_.untried.clear();  // nothing can undo it there
    trial_.outcome = outcome();
    return std::move(trial_);
  }

 private:
  using TensorPairs = std::vector<Both<TensorRef>>;

  // The difference, as it comes to a pair.
  struct Arrival {
    double deviation = 0;  // as last seen on the way
    bool is_lost = false;  // something on the way could not be run
  };

  Trial::Outcome outcome() const {
    if (trial_.deviation > 0) return Trial::Outcome::differ;
    if (has_unobserved_way_) return Trial::Outcome::unknown;
    if (trial_.passed.size() > 1) return Trial::Outcome::undone;
    return same_or_faint(deviation_in_agreement_);
  }

  // The first that fails or differs, else the one that agrees least. None for no tensors.
  std::optional<Observation> observe(const TensorPairs& tensors, bool as_outputs) {
    std::optional<Observation> worst;
    for (const Both<TensorRef>& each : tensors) {
      const Observation seen = experiment_.observe(each, as_outputs);
      if (seen.kind != Observation::Kind::agree) return seen;
      if (!worst || seen.deviation > worst->deviation) worst = seen;
    }
    return worst;
  }

  // None if the graphs have no tensors for them, as where a Transpose was moved past the term.
  TensorPairs results_of(const Pair& pair) const {
    const Term& term = models_.terms(pair).ours;
    const size_t outputs = term.op == kOutput ? 1 : models_.sides.ours.graph()[term.steps.front()].outputs.size();
    TensorPairs results;
    for (uint32_t index = 0; index < outputs; ++index) {
      const TensorRef ours = tensors_.tensor_of(Which::ours, pair.model, index);
      const TensorRef theirs = tensors_.tensor_of(Which::theirs, pair.other, index);
      if (ours.present() && theirs.present()) results.push_back({ours, theirs});
    }
    return results;
  }

  // What the pair reads through its mismatches. None unless that is all that differs, and all of it has tensors.
  TensorPairs mismatched_inputs_of(const Pair& pair) const {
    if (pair.aspects.any()) return {};
    TensorPairs inputs;
    for (const size_t index : pair.mismatches) {
      const auto [x, y] = models_.operands(pair, models_.alignment.mismatches[index].link);
      if (!x.present() || !y.present()) return {};
      const TensorRef ours = tensors_.tensor_of(Which::ours, x.term, x.index);
      const TensorRef theirs = tensors_.tensor_of(Which::theirs, y.term, y.index);
      if (!ours.present() || !theirs.present()) return {};
      inputs.push_back({ours, theirs});
    }
    return inputs;
  }

  void visit(size_t index, Arrival arrival) {
    const Pair& pair = models_.alignment.pairs[index];
    const bool is_output = models_.terms(pair).ours.op == kOutput;

    std::optional<Observation> seen = Observation();
    if (!arrival.is_lost) {
      seen = observe(results_of(pair), is_output);
      arrival.is_lost = seen && seen->kind == Observation::Kind::failed;
      // A layer without weights cannot be run, but what goes into it can be compared.
      if (arrival.is_lost) seen = observe(mismatched_inputs_of(pair), false).value_or(Observation());
    }
    const auto was_seen_to = [&](Observation::Kind kind) { return seen && seen->kind == kind; };

    if (was_seen_to(Observation::Kind::failed) && !pair.is_clean()) {
      trial_.untried.push_back(index);
    } else {
      trial_.passed.push_back(index);
    }

    if (was_seen_to(Observation::Kind::agree)) {
      deviation_in_agreement_ = std::max(deviation_in_agreement_, seen->deviation);
      return;
    }
    if (was_seen_to(Observation::Kind::differ)) {
      arrival.deviation = seen->deviation;
      if (is_output) shows_at_output_ = true;
    }
    pass_on(index, arrival);
  }

  void pass_on(size_t index, const Arrival& arrival) {
    bool leaves_region = arrival.is_lost || readers_[index].empty();
    for (const size_t reader : readers_[index]) {
      if (!std::ranges::binary_search(pairs_, reader)) {
        leaves_region = true;
        continue;
      }
      Arrival& next = arrivals_[reader];
      next.deviation = std::max(next.deviation, arrival.deviation);
      next.is_lost = next.is_lost || arrival.is_lost;
    }
    if (!leaves_region) return;

    trial_.deviation = std::max(trial_.deviation, arrival.deviation);
    if (arrival.deviation == 0) has_unobserved_way_ = true;
  }

  const TensorMap& tensors_;
  const Aligned& models_;
  const PairReaders& readers_;
  std::span<const size_t> pairs_;
  Experiment& experiment_;

  std::map<size_t, Arrival> arrivals_;  // by pair
  Trial trial_;
  double deviation_in_agreement_ = 0;  // the largest among the results that agreed
  bool has_unobserved_way_ = false;    // a way out of the region on which the two were never compared
  bool shows_at_output_ = false;
};

}  // namespace

// Each side has readers of its own: where one lacks a shortcut, only the other reads the block's input twice.
PairReaders readers_of_pairs(const Aligned& models) {
  PairReaders readers(models.alignment.pairs.size());
  for (const Which side : kBothSides) add_readers(models, side, readers);
  return readers;
}

Trial compare_outputs(const TensorMap& tensors, Experiment& experiment) {
  const auto& [model, other] = tensors.models.sides;
  bool has_failed = false;
  double deviation = 0;
  for (size_t position = 0; position < model.form().outputs.size(); ++position) {
    const Both<TensorRef> outputs = {model.output(position).graph_tensor, other.output(position).graph_tensor};
    const Observation seen = experiment.observe(outputs, true);
    if (seen.kind == Observation::Kind::differ) return {.outcome = Trial::Outcome::differ, .deviation = seen.deviation};
    if (seen.kind == Observation::Kind::failed) has_failed = true;
    deviation = std::max(deviation, seen.deviation);
  }
  return {.outcome = has_failed ? Trial::Outcome::unknown : same_or_faint(deviation)};
}

Trial follow_difference(const TensorMap& tensors, const PairReaders& readers, std::span<const size_t> pairs,
                        Experiment& experiment) {
  return Follower(tensors, readers, pairs, experiment).run();
}

}  // namespace mxviz::diff
