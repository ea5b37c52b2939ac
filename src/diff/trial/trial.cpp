#include "diff/trial/trial.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "diff/trial/run_term.h"

namespace mxviz::diff {
namespace {

constexpr double kStepsPerTerm = 3e7;
// For all trials. Results are kept, so this bounds memory too; a small file gets little of either.
constexpr double kLeastSteps = 3e8, kStepsPerWeight = 1e3, kMostSteps = 1.5e9;
constexpr size_t kPairsAhead = 12;  // that are run after the difference
constexpr int kStepsBack = 2;       // that are run before it
constexpr double kAgreement = 1e-4, kAgreementInHalves = 1e-2;
constexpr double kUnrelated = -1;  // as a deviation: the results differ, but so did what went in
// Ordinary values, large ones that reach a clip, and each sign alone, for logarithms and for what a maximum would hide.
constexpr std::array<Range, 4> kDraws = {{{-2, 2}, {-12, 12}, {0.1, 1.5}, {-1.5, -0.1}}};

DType trial_type(MaybeDType dtype) { return !dtype || is_float(*dtype) ? DType::float64 : *dtype; }

Array drawn(const Operand& operand, const Range& possible, Range wanted, uint64_t seed) {
  if (wanted.high <= possible.low) wanted = {possible.low, possible.low + wanted.high - wanted.low};
  if (wanted.low >= possible.high) wanted = {possible.high - wanted.high + wanted.low, possible.high};
  const DType dtype = trial_type(operand.dtype);
  if (!is_float(dtype)) wanted = {0, dtype == DType::boolean ? 2 : wanted.high + 1};
  const double low = std::max(wanted.low, possible.low), high = std::min(wanted.high, possible.high);
  std::mt19937_64 random(seed);
  std::vector<double> values(Shape(trial_sizes(operand.shape)).elements().number());
  for (double& value : values) {
    value = std::lerp(low, high, std::ldexp(static_cast<double>(random() >> 11), -53));
    if (!is_float(dtype)) value = std::floor(value);
  }
  return Array::of_numbers(dtype, {std::ssize(values)}, values);
}

Array leaf_values(const Term& leaf, const Operand& operand) {
  const Ints dims = trial_sizes(operand.shape);
  if (leaf.op == kSizes) return Array::of_integers(trial_type(operand.dtype), dims, trial_sizes(leaf.sizes));
  if (!leaf.value) throw Fault("weights", "absent");
  std::vector<double> values = leaf.value->numbers();
  if (values.size() == 1) values.assign(Shape(dims).elements().number(), double{values[0]});
  return Array::of_numbers(trial_type(leaf.value->dtype()), dims, values);
}

// None when no position is finite on both sides: the draw was outside what these operators are meant for.
std::optional<double> deviation_of(const Array& a, const Array& b) {
  if (a.size() != b.size()) return kInfinity;
  const std::vector<double> first = a.numbers(), second = b.numbers();
  double largest = -1, furthest = 0;
  for (size_t i = 0; i < first.size(); ++i) {
    if (!std::isfinite(first[i]) || !std::isfinite(second[i])) continue;
    largest = std::max({largest, std::abs(first[i]), std::abs(second[i])});
    furthest = std::max(furthest, std::abs(first[i] - second[i]));
  }
  if (largest < 0) return std::nullopt;
  return furthest / std::max(largest, 1e-6);
}

}  // namespace

// One trial with one draw of numbers.
class Trials::Run {
 public:
  using Tensor = std::pair<uint32_t, uint32_t>;  // the number of a term, and an output of it
  struct Sample {
    Array values;
    std::set<Tensor> draws;  // what it was made from
  };

  Run(Trials& trials, const std::vector<size_t>& pairs, const Range& wanted)
      : trials_(trials),
        wanted_(wanted),
        model_{trials.comparer_.model, trials.alignment_.numbers},
        other_{trials.comparer_.other, trials.alignment_.other_numbers} {
    for (const size_t index : pairs) {
      const Pair& pair = trials.alignment_.pairs[index];
      model_.values[pair.model];
      other_.values[pair.other];
      for (const size_t own : pair.gaps) {
        for (const size_t gap : {own, trials.alignment_.gaps[own].first}) {
          for (const TermId id : trials.alignment_.gaps[gap].terms) model_.values[id];
          for (const TermId id : trials.alignment_.gaps[gap].other_terms) other_.values[id];
        }
      }
    }
    for (Half* half : {&model_, &other_}) {
      for (auto& [id, value] : half->values) value = computed(*half, id, kStepsBack);
    }
  }

  bool has(const Pair& pair) const {
    const auto in = [](const Half& half, TermId id) { return half.values.contains(id) && half.values.at(id); };
    return in(model_, pair.model) && in(other_, pair.other);
  }
  std::optional<double> deviation_at(const Pair& pair) const {
    return between(model_.values.at(pair.model), other_.values.at(pair.other));
  }
  std::optional<double> deviation_before(const Pair& pair, const Link& link) {
    const Operand &x = operand_at(model_.form[pair.model], link.model),
                  &y = operand_at(other_.form[pair.other], link.other);
    try {
      if (!x.present() || !y.present() || !affords(cost_of(x)) || !affords(cost_of(y))) return std::nullopt;
      return between(read(model_, x, kStepsBack), read(other_, y, kStepsBack));
    } catch (const Fault&) {
      return std::nullopt;
    }
  }

  // Where the difference at the first of `inside` leaves what was run. Adds the pairs on the way.
  std::vector<std::optional<double>> deviations_from(std::vector<size_t>& inside) {
    const Alignment& alignment = trials_.alignment_;
    const Pair& first = alignment.pairs[inside.front()];
    std::vector<std::optional<double>> deviations;
    if (!has(first)) {
      deviations.reserve(first.gaps.size());
      for (const size_t gap : first.gaps) deviations.push_back(deviation_before(first, alignment.gaps[gap].link));
      return deviations;
    }
    for (size_t i = 0; i < inside.size(); ++i) {
      const Pair& pair = alignment.pairs[inside[i]];
      bool leaves = trials_.readers_[pair.model].empty();
      for (const size_t reader : trials_.readers_[pair.model]) {
        const bool ran = has(alignment.pairs[reader]);
        if (ran && std::ranges::count(inside, reader) == 0) inside.push_back(reader);
        leaves |= !ran;
      }
      if (leaves) deviations.push_back(deviation_at(pair));
    }
    return deviations;
  }

 private:
  struct Half {
    const Form& form;
    const std::vector<uint32_t>& numbers;
    std::map<TermId, std::optional<Sample>> values;  // of the terms that are run
  };

  // Results of unrelated draws differ whatever was done to them.
  static std::optional<double> between(const std::optional<Sample>& a, const std::optional<Sample>& b) {
    if (!a || !b) return std::nullopt;
    const std::optional<double> deviation = deviation_of(a->values, b->values);
    return a->draws == b->draws || deviation < kAgreement ? deviation : kUnrelated;
  }

  bool affords(double steps) {
    if (steps > kStepsPerTerm || steps > trials_.budget_) return false;
    trials_.budget_ -= steps;
    return true;
  }

  std::optional<Sample> computed(const Half& half, TermId id, int steps_back) {
    const Term& term = half.form[id];
    try {
      if (!affords(cost_of(term))) return std::nullopt;
      std::vector<std::optional<Array>> inputs(term.is_layer() ? 1 : term.operands.size());
      std::set<Tensor> draws;
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (!term.operands[i].present()) continue;
        const std::optional<Sample> input = read(half, term.operands[i], steps_back);
        if (!input) return std::nullopt;
        inputs[i] = input->values.reshaped(trial_sizes(term.operands[i].shape));
        draws.insert(input->draws.begin(), input->draws.end());
      }
      std::optional<Array> result = run_term(half.form, term, inputs);
      return result ? std::optional(Sample{std::move(*result), std::move(draws)}) : std::nullopt;
    } catch (const Fault&) {
      return std::nullopt;
    }
  }

  std::optional<Sample> read(const Half& half, const Operand& operand, int steps_back) {
    const Term& term = half.form[operand];
    if (term.is_leaf()) return Sample{leaf_values(term, operand)};
    if (const auto run = half.values.find(operand.term); run != half.values.end()) {
      return operand.index == 0 ? run->second : std::nullopt;
    }
    const Tensor key(half.numbers[operand.term], operand.index);
    if (const auto known = shared_.find(key); known != shared_.end()) return known->second;
    // Tensors that go in are often made of one another, as x and Relu(x) are.
    const TermId maker = key.first < trials_.makers_.size() ? trials_.makers_[key.first] : kNoTerm;
    std::optional<Sample> sample;
    if (steps_back > 0 && maker != kNoTerm && key.second == 0) sample = computed(model_, maker, steps_back - 1);
    if (!sample) sample = Sample{drawn(operand, term.range, wanted_, uint64_t{key.first} << 32 | key.second), {key}};
    return shared_.emplace(key, std::move(*sample)).first->second;
  }

  Trials& trials_;
  Range wanted_;
  Half model_, other_;
  std::map<Tensor, Sample> shared_;  // what goes in
};

Trials::Trials(const Comparer& comparer, const Alignment& alignment)
    : comparer_(comparer),
      alignment_(alignment),
      readers_(comparer.model.terms.size()),
      makers_(comparer.model.terms.size() + comparer.other.terms.size(), kNoTerm),
      budget_(std::min(
          kLeastSteps + kStepsPerWeight * static_cast<double>(std::max(comparer.model.stored, comparer.other.stored)),
          kMostSteps)) {
  for (size_t index = 0; index < alignment.pairs.size(); ++index) {
    const Pair& pair = alignment.pairs[index];
    const auto note_reads = [&](TermId id) {
      for (const Operand& operand : comparer.model[id].operands) {
        if (operand.present()) readers_[operand.term].push_back(index);
      }
    };
    note_reads(pair.model);
    for (const size_t gap : pair.gaps) std::ranges::for_each(alignment.gaps[gap].terms, note_reads);
    if (pair.is_clean() && !comparer.model[pair.model].is_layer()) makers_[alignment.numbers[pair.model]] = pair.model;
  }
}

Trial Trials::run(size_t pair) {
  const std::vector<Pair>& pairs = alignment_.pairs;
  std::vector<size_t> planned;
  for (std::set<size_t> next = {pair}; !next.empty() && planned.size() < kPairsAhead;) {
    planned.push_back(next.extract(next.begin()).value());
    for (const size_t reader : readers_[pairs[planned.back()].model]) {
      if (reader > planned.back()) next.insert(reader);
    }
  }
  const MaybeDType dtype = comparer_.model[pairs[pair].model].dtype;
  const double agreement = dtype && is_float(*dtype) && size_of(*dtype) == 2 ? kAgreementInHalves : kAgreement;

  Trial trial{.ahead = planned};
  for (const Range& wanted : kDraws) {
    Run run(*this, planned, wanted);
    trial.inside = {pair};
    if (!run.has(pairs[pair]) && (pairs[pair].aspects.constants || pairs[pair].aspects.affine)) return trial;
    const std::vector<std::optional<double>> deviations = run.deviations_from(trial.inside);
    for (const std::optional<double>& deviation : deviations)
      trial.deviation = std::max(trial.deviation, deviation.value_or(0));
    if (trial.deviation <= agreement && std::ranges::count(deviations, kUnrelated) > 0) {
      trial.outcome = Trial::Outcome::unknown;
      return trial;
    }
    if (trial.deviation > agreement) {
      trial.outcome = Trial::Outcome::differ;
      return trial;
    }
    if (!deviations.empty() && std::ranges::count(deviations, std::optional<double>()) == 0)
      trial.outcome = Trial::Outcome::agree;
  }
  return trial;
}

}  // namespace mxviz::diff
