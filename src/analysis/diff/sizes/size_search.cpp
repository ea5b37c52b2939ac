#include "analysis/diff/sizes/size_search.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/diff/sizes/size_witness.h"

namespace mxviz::diff {
namespace {

using Names = std::set<std::string>;

constexpr int64_t kEverySizeUpTo = 64;

Names names_in_inputs(Sides sides) {
  NamesAndNumbers parts;
  for (const Which side : kBothSides) {
    for (const NodeId id : sides[side].graph().free_variables()) {
      for (const Dim& size : sides[side].true_facts()[{id}].shape) {
        if (size.is_printable()) parts.add(size);
      }
    }
  }
  return std::move(parts.names);
}

// Every small size, and those around each power of 2 and each number in a requirement: 299, 300 and 301 for "H is at
// least 300".
std::set<int64_t> values_worth_trying(const Requirements& requirements) {
  constexpr int64_t kLargestSize = int64_t{1} << 30;

  NamesAndNumbers parts;
  for (const Requirement& requirement : requirements) {
    parts.add(requirement.left);
    parts.add(requirement.right);
  }
  for (int64_t power = kEverySizeUpTo; power < kLargestSize; power *= 2) parts.numbers.insert(power);

  std::set<int64_t> values;
  for (int64_t value = 1; value <= kEverySizeUpTo; ++value) values.insert(value);
  for (const int64_t number : parts.numbers) {
    if (number <= -kLargestSize || number >= kLargestSize) continue;
    const int64_t value = std::abs(number);
    if (value >= kEverySizeUpTo) values.insert({value - 1, value, value + 1});
  }
  return values;
}

// For H and W: W alone, H alone, then both.
std::vector<Names> each_and_all(const Names& names) {
  std::vector<Names> choices = {names};
  for (const std::string& name : names) choices.insert(choices.begin(), Names{name});
  return choices;
}

Sizes with_value(Sizes sizes, const Names& names, int64_t value) {
  for (const std::string& name : names) sizes[name] = value;
  return sizes;
}

// The bounds, and two more for each size that has to equal a number: "3*N is 300" is at least 300, and at most.
Requirements as_bounds(const Requirements& requirements) {
  Requirements bounds;
  for (const auto& [kind, left, right, step] : requirements) {
    const bool equals_number = kind == Requirement::Kind::equal && (left.is_number() || right.is_number());
    if (equals_number) bounds.push_back({Requirement::Kind::at_least, right, left, step});
    if (equals_number || kind == Requirement::Kind::at_least) {
      bounds.push_back({Requirement::Kind::at_least, left, right, step});
    }
  }
  return bounds;
}

bool is_among(const Requirement& requirement, const Requirements& others) {
  return std::ranges::any_of(others, [&](const Requirement& other) { return requirement.says_the_same(other); });
}

}  // namespace

SizeSearch::SizeSearch(Sides sides) : sides_(sides), names_(names_in_inputs(sides)) {
  if (names_.empty()) return;
  for (const Which side : kBothSides) {
    requirements_[side] = requirements_of(sides[side]);
    std::ranges::copy(requirements_[side], std::back_inserter(all_requirements_));
  }
  values_ = values_worth_trying(all_requirements_);
}

// counting_from(5, 1) is H = 5, N = 6 and W = 7.
Sizes SizeSearch::counting_from(int64_t first, int64_t step) const {
  Sizes sizes;
  int64_t value = first;
  for (const std::string& name : names_) {
    sizes[name] = value;
    value += step;
  }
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

// Changes `sizes` to meet one requirement after another.
std::optional<Sizes> SizeSearch::made_to_fit(Sizes sizes, const Requirements& requirements) {
  for (size_t index = 0; index < requirements.size(); ++index) {
    if (holds(requirements[index], sizes)) continue;
    std::optional<Sizes> changed = made_to_fit_last(sizes, std::span(requirements).first(index + 1));
    if (!changed) return std::nullopt;
    sizes = std::move(*changed);
  }
  return sizes;
}

// Changes only the names in the last requirement, so that all hold.
std::optional<Sizes> SizeSearch::made_to_fit_last(const Sizes& sizes, std::span<const Requirement> requirements) {
  const std::vector<Names> choices = each_and_all(requirements.back().names());
  // A size of 1 hides many differences, so it comes last.
  std::vector<int64_t> values(values_.begin(), values_.end());
  std::ranges::rotate(values, values.begin() + 1);

  for (const int64_t value : values) {
    for (const Names& names : choices) {
      Sizes candidate = with_value(sizes, names, value);
      if (all_hold(requirements, candidate)) return candidate;
    }
  }
  return std::nullopt;
}

// A few sizes at which `kept` hold and `requirement` does not.
std::vector<Sizes> SizeSearch::sizes_breaking(const Requirement& requirement, const Requirements& kept) {
  constexpr size_t kEnough = 4;
  const std::optional<Sizes> start = made_to_fit(counting_from(2, 1), kept);
  if (!start) return {};

  // Only its own names count: twenty inputs with a name each are not one huge tensor.
  const Names own_names = requirement.names();
  const auto is_too_large = [&](Sizes sizes) {
    std::erase_if(sizes, [&](const auto& entry) { return !own_names.contains(entry.first); });
    return !are_realistic(sizes);
  };

  const std::vector<Names> choices = each_and_all(own_names);
  std::vector<Sizes> found;
  for (const int64_t value : values_) {
    std::set<Sizes> candidates = {counting_from(value, 0)};
    for (const Names& names : choices) candidates.insert(with_value(*start, names, value));
    if (value > kEverySizeUpTo) std::erase_if(candidates, is_too_large);
    if (candidates.empty()) break;  // larger values only make them larger

    for (const Sizes& sizes : candidates) {
      if (!holds(requirement, sizes) && all_hold(kept, sizes)) found.push_back(sizes);
    }
    if (found.size() >= kEnough) break;
  }
  return found;
}

// For a bound on one name: the least value at which it fails, though those of `kept` on that name hold.
// The values worth trying are not enough for that: "3*N is at least 351" turns at 117. So those between them are tried
// too, unless the bound holds at both ends of the stretch, or a bound of `kept` fails at both.
std::optional<int64_t> SizeSearch::least_value_breaking(const Requirement& bound, Requirements kept) {
  if (checks_left_ == 0) return std::nullopt;
  const Names names = bound.names();
  std::erase_if(kept, [&](const Requirement& each) { return each.names() != names; });
  const Requirements kept_bounds = as_bounds(kept);

  const auto can_skip = [&](const Sizes& low, const Sizes& high) {
    const auto fails_at_both = [&](const Requirement& each) { return !holds(each, low) && !holds(each, high); };
    return (holds(bound, low) && holds(bound, high)) || std::ranges::any_of(kept_bounds, fails_at_both);
  };
  int64_t value = 1;
  for (const int64_t next : values_) {
    if (value < next && can_skip(with_value({}, names, value), with_value({}, names, next))) value = next;
    for (; value <= next && checks_left_ > 0; ++value) {
      const Sizes sizes = with_value({}, names, value);
      if (!holds(bound, sizes) && all_hold(kept, sizes)) return value;
    }
  }
  return std::nullopt;
}

std::vector<Sizes> SizeSearch::trial_sizes() {
  if (names_.empty()) return {Sizes()};

  std::vector<Sizes> choices;
  for (const Sizes& start : {counting_from(5, 1), counting_from(2, 0), counting_from(3, 0), counting_from(11, 2)}) {
    const std::optional<Sizes> sizes = made_to_fit(start, all_requirements_);
    if (sizes && std::ranges::count(choices, *sizes) == 0) choices.push_back(*sizes);
  }
  return choices;
}

// For a requirement that only `side` has. None if the requirements of the opposite side imply it, as "H is at least 5"
// implies "H is at least 3".
std::optional<Suspect> SizeSearch::settle_one_sided(const Requirement& requirement, Which side) {
  const Requirements& kept = requirements_[opposite(side)];
  if (requirement.is_bound() && requirement.names().size() == 1) {
    const std::optional<int64_t> value = least_value_breaking(requirement, kept);
    if (!value && checks_left_ > 0) return std::nullopt;
    if (value) values_.insert(*value);
  }

  for (const Sizes& sizes : sizes_breaking(requirement, kept)) {
    if (std::optional<Suspect> witness = difference_at(sides_, sizes)) return witness;
  }
  const NodeId node = sides_[side].origin(requirement.step);
  return Suspect::at(both_with(side, node, kNoNode), OneSidedRequirement{requirement, side});
}

Suspects SizeSearch::compare_requirements() {
  std::optional<Suspect> first_doubt;
  for (const Which side : {Which::theirs, Which::ours}) {
    for (const Requirement& requirement : requirements_[side]) {
      if (is_among(requirement, requirements_[opposite(side)])) continue;
      const std::optional<Suspect> suspect = settle_one_sided(requirement, side);
      if (suspect && suspect->strength() == Strength::certain) return {*suspect};
      if (!first_doubt) first_doubt = suspect;
    }
  }
  if (first_doubt) return {*first_doubt};
  return shared_requirements();
}

// "N is 2" for "8*N is 16".
Requirement SizeSearch::in_plain_form(const Requirement& requirement) {
  const Names names = requirement.names();
  if (names.size() != 1) return requirement;
  const std::string& name = *names.begin();
  const auto fits = [&](int64_t value) { return holds(requirement, {{name, value}}); };

  const auto first = std::ranges::find_if(values_, fits);
  if (first == values_.end()) return requirement;
  const int64_t value = *first;
  const bool larger_fits = fits(value + 1) || std::any_of(std::next(first), values_.end(), fits);
  if (larger_fits || (value > 1 && fits(value - 1))) return requirement;
  return {Requirement::Kind::equal, Dim::named(name), value, requirement.step};
}

// The least value that meets all bounds on the name. None if that is 1, or if there is none.
std::optional<int64_t> SizeSearch::least_size(const std::string& name) {
  Requirements bounds = requirements_.ours;
  std::erase_if(bounds, [&](const Requirement& each) { return !each.is_bound() || each.names() != Names{name}; });
  const auto fits = [&](int64_t value) { return all_hold(bounds, {{name, value}}); };

  const auto first = std::ranges::find_if(values_, fits);
  if (first == values_.begin() || first == values_.end()) return std::nullopt;

  int64_t too_small = *std::prev(first);
  int64_t enough = *first;
  while (too_small + 1 < enough) {
    const int64_t middle = std::midpoint(too_small, enough);
    if (fits(middle)) {
      enough = middle;
    } else {
      too_small = middle;
    }
  }
  return enough;
}

Suspects SizeSearch::shared_requirements() {
  Suspects suspects;
  Requirements reported;
  for (const Requirement& requirement : requirements_.ours) {
    if (requirement.is_bound()) continue;
    const std::vector<Sizes> refused = sizes_breaking(requirement, {});
    const bool always_holds = refused.empty() && checks_left_ > 0;  // one size that is written in two ways
    if (always_holds) continue;

    const Requirement plain = in_plain_form(requirement);
    if (is_among(plain, reported)) continue;
    reported.push_back(plain);
    const SharedRequirement cause{.requirement = plain, .refused = refused.empty() ? Sizes() : refused.front()};
    suspects.push_back(Suspect::at({sides_.ours.origin(plain.step), kNoNode}, cause));
  }

  // There is a bound for each window, so only the highest is reported.
  for (const std::string& name : names_) {
    const std::optional<int64_t> least = least_size(name);
    if (!least) continue;
    const Requirement bound{Requirement::Kind::at_least, Dim::named(name), *least, kNoNode};
    suspects.push_back({.cause = SharedRequirement{bound}});
  }
  return suspects;
}

std::optional<Suspect> SizeSearch::try_some_sizes() {
  if (names_.empty()) return std::nullopt;

  std::set<Sizes> tried;
  for (const Sizes& start : {counting_from(2, 1), counting_from(1, 0), counting_from(33, 2), counting_from(600, 1)}) {
    for (const Which side : kBothSides) {
      const std::optional<Sizes> sizes = made_to_fit(start, requirements_[side]);
      if (!sizes || tried.contains(*sizes)) continue;
      tried.insert(*sizes);
      if (std::optional<Suspect> witness = difference_at(sides_, *sizes)) return witness;
    }
  }
  return std::nullopt;
}

}  // namespace mxviz::diff
