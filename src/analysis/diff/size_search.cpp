#include "analysis/diff/size_search.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace mxviz::diff {
namespace {

constexpr int64_t kEverySizeUpTo = 64;
constexpr int64_t kLargestSize = int64_t{1} << 30;

std::set<std::string> names_in(const Requirement& requirement) {
  Ingredients ingredients;
  ingredients.add(requirement.left);
  ingredients.add(requirement.right);
  return ingredients.names;
}

// At larger sizes a model fails only because its tensors could not be counted.
bool is_possible(const Sizes& sizes) {
  double elements = 1;
  for (const auto& [name, size] : sizes) elements *= static_cast<double>(size);
  return elements <= 0x1p34;
}

bool is_among(const Requirement& requirement, const Requirements& others) {
  return std::ranges::any_of(others, [&](const Requirement& other) { return requirement.says_the_same(other); });
}

// What inference makes of a graph once its inputs' names are numbers.
struct Outcome {
  std::optional<Finding> refusal;
  std::vector<Shape> shapes;  // of all its heads
};

Outcome outcome_at(const Graph& graph, const Facts& facts, const Sizes& sizes) {
  Givens givens;
  for (const NodeId id : graph.free_variables()) {
    Shape shape = facts[{id}].shape;
    for (int64_t axis = 0; shape.has_rank() && axis < shape.rank(); ++axis) {
      shape[axis] = shape[axis].is_printable() ? number_at(shape[axis], sizes) : Dim();
    }
    givens[id] = {.shape = shape.has_rank() ? std::optional(shape) : std::nullopt, .dtype = facts[{id}].dtype};
  }
  const Analysis analysis = analyse(graph, givens);
  Outcome outcome;
  const auto error = std::ranges::find(analysis.findings, Severity::error, &Finding::severity);
  if (error != analysis.findings.end()) outcome.refusal = *error;
  for (const TensorRef head : graph.heads) outcome.shapes.push_back(analysis.facts[head].shape);
  return outcome;
}

// None where MXNet and the steps that stand for it disagree on whether the model runs.
std::optional<Outcome> outcome_at(const Side& side, const Sizes& sizes) try {
  Outcome outcome = outcome_at(side.given().graph, side.given().facts, sizes);
  if (!side.is_mxnet()) return outcome;
  const bool steps_run = !outcome_at(side.graph(), side.true_facts(), sizes).refusal;
  return steps_run == !outcome.refusal ? std::optional(std::move(outcome)) : std::nullopt;
} catch (const Fault&) {
  return std::nullopt;  // an input's size is made of names that `sizes` cannot give
}

size_t head_of(const Side& side, size_t slot) {
  const TensorRef tensor = side.form()[side.form().outputs[slot]].operands[0].graph_tensor;
  return std::ranges::find(side.graph().heads, tensor) - side.graph().heads.begin();
}

}  // namespace

SizeSearch::SizeSearch(const Side& model, const Side& other) : model_(model), other_(other) {
  Ingredients inputs;
  for (const Side* side : {&model, &other}) {
    for (const NodeId id : side->graph().free_variables()) {
      for (const Dim& size : side->true_facts()[{id}].shape) inputs.add(size.is_printable() ? size : Dim());
    }
  }
  names_ = std::move(inputs.names);
  if (names_.empty()) return;
  ours_ = requirements_of(model);
  theirs_ = requirements_of(other);
  both_ = ours_;
  both_.insert(both_.end(), theirs_.begin(), theirs_.end());

  // A requirement starts or stops to hold at small sizes, or near a number that it is made of.
  Ingredients demands;
  for (const Requirement& requirement : both_) {
    demands.add(requirement.left);
    demands.add(requirement.right);
  }
  for (int64_t value = 1; value <= kEverySizeUpTo; ++value) values_.insert(value);
  for (int64_t value = kEverySizeUpTo; value < kLargestSize; value *= 2) demands.numbers.insert(value);
  for (const int64_t number : demands.numbers) {
    if (number <= -kLargestSize || number >= kLargestSize || std::abs(number) < kEverySizeUpTo) continue;
    values_.insert({std::abs(number) - 1, std::abs(number), std::abs(number) + 1});
  }
}

Sizes SizeSearch::counting_from(int64_t first, int64_t step) const {
  Sizes sizes;
  for (const std::string& name : names_) sizes[name] = first + step * std::ssize(sizes);
  return sizes;
}

// Once the checks are used up nothing holds, which ends every search.
bool SizeSearch::holds(const Requirement& requirement, const Sizes& sizes) {
  if (checks_left_ == 0) return false;
  --checks_left_;
  return requirement.holds_at(sizes);
}

bool SizeSearch::all_hold(std::span<const Requirement> requirements, const Sizes& sizes) {
  // The last is the likeliest to fail.
  return std::ranges::all_of(requirements.rbegin(), requirements.rend(),
                             [&](const Requirement& requirement) { return holds(requirement, sizes); });
}

// Meets one requirement after another, by changing one of its names or all of them, and keeping those before it.
std::optional<Sizes> SizeSearch::made_to_fit(Sizes sizes, const Requirements& requirements) {
  for (size_t met = 0; met < requirements.size(); ++met) {
    if (holds(requirements[met], sizes)) continue;
    const std::set<std::string> names = names_in(requirements[met]);
    std::vector<std::set<std::string>> choices = {names};
    for (const std::string& name : names) choices.insert(choices.begin(), {name});
    const auto fits = [&](int64_t value) {
      return std::ranges::any_of(choices, [&](const std::set<std::string>& changed) {
        Sizes candidate = sizes;
        for (const std::string& name : changed) candidate[name] = value;
        if (!all_hold(std::span(requirements).first(met + 1), candidate)) return false;
        sizes = std::move(candidate);
        return true;
      });
    };
    // A size of 1 hides much, so it comes last.
    if (!std::any_of(std::next(values_.begin()), values_.end(), fits) && !fits(1)) return std::nullopt;
  }
  return sizes;
}

// Sizes at which `kept` hold and `requirement` does not.
std::vector<Sizes> SizeSearch::breaking(const Requirement& requirement, const Requirements& kept) {
  constexpr size_t kEnough = 4;
  const std::optional<Sizes> base = made_to_fit(counting_from(2, 1), kept);
  if (!base) return {};
  const std::set<std::string> names = names_in(requirement);
  std::vector<Sizes> found;
  for (const int64_t value : values_) {
    std::set<Sizes> candidates = {counting_from(value, 0)};
    Sizes together = *base;
    for (const std::string& name : names) {
      Sizes alone = *base;
      alone[name] = together[name] = value;
      candidates.insert(std::move(alone));
    }
    candidates.insert(std::move(together));
    for (const Sizes& sizes : candidates) {
      if (is_possible(sizes) && !holds(requirement, sizes) && all_hold(kept, sizes)) found.push_back(sizes);
    }
    if (found.size() >= kEnough) break;
  }
  return found;
}

std::optional<Suspect> SizeSearch::difference_at(const Sizes& sizes) const {
  if (!is_possible(sizes)) return std::nullopt;
  const std::optional<Outcome> ours = outcome_at(model_, sizes);
  const std::optional<Outcome> theirs = outcome_at(other_, sizes);
  if (!ours || !theirs || (ours->refusal && theirs->refusal)) return std::nullopt;
  if (ours->refusal || theirs->refusal) {
    const Finding& refusal = ours->refusal ? *ours->refusal : *theirs->refusal;
    Suspect suspect{.cause = RefusedSize{.sizes = sizes, .by_other = !ours->refusal, .reason = refusal.message}};
    (ours->refusal ? suspect.nodes : suspect.other_nodes) = refusal.node_ids;
    return suspect;
  }
  for (size_t slot = 0; slot < model_.form().outputs.size(); ++slot) {
    const size_t a = head_of(model_, slot);
    const size_t b = head_of(other_, slot);
    if (!surely_different(ours->shapes[a], theirs->shapes[b])) continue;
    return Suspect::at(model_.given().graph.heads[a].node, other_.given().graph.heads[b].node,
                       OtherShape{.shapes = {ours->shapes[a], theirs->shapes[b]}, .at_output = true, .sizes = sizes});
  }
  return std::nullopt;
}

std::vector<Sizes> SizeSearch::trial_sizes() {
  if (names_.empty()) return {Sizes()};
  std::vector<Sizes> choices;
  for (const Sizes& start : {counting_from(5, 1), counting_from(2, 0), counting_from(3, 0), counting_from(11, 2)}) {
    const std::optional<Sizes> sizes = made_to_fit(start, both_);
    if (sizes && std::ranges::count(choices, *sizes) == 0) choices.push_back(*sizes);
  }
  return choices;
}

// None if the other side's requirements imply it.
std::optional<Suspect> SizeSearch::settle_lone(const Requirement& requirement, bool of_other) {
  const std::vector<Sizes> candidates = breaking(requirement, of_other ? ours_ : theirs_);
  for (const Sizes& sizes : candidates) {
    if (std::optional<Suspect> shown = difference_at(sizes)) return shown;
  }
  // No size that was tried breaks it. For a bound on one size, those are all where it could start to hold.
  const bool is_bound = requirement.kind == Requirement::Kind::at_least && names_in(requirement).size() == 1;
  if (candidates.empty() && is_bound && checks_left_ > 0) return std::nullopt;
  const LoneRequirement cause{requirement, of_other};
  if (of_other) return Suspect::at(kNoNode, other_.origin(requirement.step), cause);
  return Suspect::at(model_.origin(requirement.step), kNoNode, cause);
}

Suspects SizeSearch::compare_requirements() {
  Suspects doubts;
  for (const bool of_other : {true, false}) {
    for (const Requirement& requirement : of_other ? theirs_ : ours_) {
      if (is_among(requirement, of_other ? ours_ : theirs_)) continue;
      const std::optional<Suspect> suspect = settle_lone(requirement, of_other);
      if (suspect && suspect->standing() == Standing::certain) return {*suspect};
      if (suspect && doubts.empty()) doubts.push_back(*suspect);
    }
  }
  return doubts.empty() ? shared_requirements() : doubts;
}

// "N is 2" for "8*N is 16".
Requirement SizeSearch::in_plain_form(const Requirement& requirement) {
  const std::set<std::string> names = names_in(requirement);
  if (names.size() != 1) return requirement;
  const auto fits = [&](int64_t value) { return holds(requirement, {{*names.begin(), value}}); };
  const auto only = std::ranges::find_if(values_, fits);
  if (only == values_.end() || fits(*only + 1) || std::any_of(std::next(only), values_.end(), fits)) return requirement;
  if (*only > 1 && fits(*only - 1)) return requirement;
  return {Requirement::Kind::equal, Dim::named(*names.begin()), *only, requirement.step};
}

Suspects SizeSearch::shared_requirements() {
  Suspects suspects;
  Requirements said;
  for (const Requirement& requirement : ours_) {
    if (requirement.kind == Requirement::Kind::at_least) continue;
    const std::vector<Sizes> refused = breaking(requirement, {});
    if (refused.empty() && checks_left_ > 0) continue;  // its two sides are only spelt differently
    const Requirement plain = in_plain_form(requirement);
    if (is_among(plain, said)) continue;
    said.push_back(plain);
    suspects.push_back(Suspect::at(model_.origin(plain.step), kNoNode,
                                   SharedRequirement{plain, refused.empty() ? Sizes() : refused[0]}));
  }
  // Bounds are many, one for each window, and only the highest counts.
  for (const std::string& name : names_) {
    Requirements bounds = ours_;
    std::erase_if(bounds, [&](const Requirement& requirement) {
      return requirement.kind != Requirement::Kind::at_least || names_in(requirement) != std::set{name};
    });
    const auto least = std::ranges::find_if(values_, [&](int64_t value) { return all_hold(bounds, {{name, value}}); });
    if (least == values_.begin() || least == values_.end()) continue;
    int64_t size = *least;
    for (int64_t too_small = *std::prev(least); too_small + 1 < size;) {
      const int64_t middle = std::midpoint(too_small, size);
      (all_hold(bounds, {{name, middle}}) ? size : too_small) = middle;
    }
    suspects.push_back({.cause = SharedRequirement{{Requirement::Kind::at_least, Dim::named(name), size, kNoNode}}});
  }
  return suspects;
}

std::optional<Suspect> SizeSearch::probe() {
  if (names_.empty()) return std::nullopt;
  std::set<Sizes> tried;
  for (const Sizes& start : {counting_from(2, 1), counting_from(1, 0), counting_from(33, 2), counting_from(600, 1)}) {
    for (const Requirements* met : {&ours_, &theirs_}) {
      const std::optional<Sizes> sizes = made_to_fit(start, *met);
      if (!sizes || !tried.insert(*sizes).second) continue;
      if (std::optional<Suspect> shown = difference_at(*sizes)) return shown;
    }
  }
  return std::nullopt;
}

}  // namespace mxviz::diff
