#include "analysis/structure/periods.h"

#include <algorithm>
#include <compare>
#include <tuple>

#include "analysis/structure/names.h"

namespace mxviz::structure {
namespace {

constexpr Position kLongestPeriod = 512;

// The longest stretch around `at` in which each token equals the one a period later.
Run grown_run(const Tokens& tokens, Position first, Position at, Position period) {
  Run run{.begin = at, .end = at + period, .period = period};
  while (run.begin > first && tokens[run.begin - 1] == tokens[run.begin - 1 + period]) --run.begin;
  while (run.end < tokens.size() && tokens[run.end] == tokens[run.end - period]) ++run.end;
  return run;
}

// "AB AB AB AB" has the period 4 too, but that says nothing new.
bool is_explained_by(const Run& known, Position at, Position period) {
  if (known.period == 0 || period % known.period != 0) return false;
  return at + period + known.period <= known.end;
}

void note_if_longest(const Run& run, std::vector<Run>& longest_run_at) {
  for (Position at = run.begin; at < run.end; ++at) {
    if (longest_run_at[at].length() < run.length()) longest_run_at[at] = run;
  }
}

// All runs that cannot be made longer. A run covers two periods, so it is enough to try one position in each period.
std::vector<Run> all_runs(const Tokens& tokens, Position first) {
  const auto size = static_cast<Position>(tokens.size());
  const Position longest_period = std::min(kLongestPeriod, (size - first) / 2);
  std::vector<Run> runs;
  std::vector<Run> longest_run_at(size);
  for (Position period = 1; period <= longest_period; ++period) {
    for (Position at = first; at + period < size; at += period) {
      if (tokens[at] != tokens[at + period] || is_explained_by(longest_run_at[at], at, period)) continue;
      const Run run = grown_run(tokens, first, at, period);
      if (run.length() < 2 * period) continue;

      runs.push_back(run);
      note_if_longest(run, longest_run_at);
      at = run.end - period;  // go on after the run
    }
  }
  return runs;
}

void sort_by_saving(std::vector<Run>& runs) {
  std::ranges::sort(runs, {}, [](const Run& run) {
    const int64_t saved_items = run.length() - run.period;  // all but one instance
    return std::tuple(-saved_items, run.begin, run.period);
  });
}

// What speaks against a place for the border between two instances, the most important first.
struct BorderCost {
  uint32_t width = 0;
  bool loses_an_instance = false;
  size_t shared_prefix = 0;  // names should change there, as from unit1_relu to unit2_conv
  bool starts_without_layer = false;

  auto operator<=>(const BorderCost&) const = default;
};

// A block without a scope gives no sign of a border.
size_t shared_prefix_length(const Block& before, const Block& after) {
  if (before.scope.empty() || after.scope.empty()) return SIZE_MAX;
  return common_scope(before.scope, after.scope).size();
}

// How many items of the run to skip before its first instance.
Position best_shift(const Search& search, const Run& run, bool prefers_most) {
  // Borders are judged in the second period, which has a whole period before it.
  const Position second = run.begin + run.period;
  const std::vector<uint32_t> widths = cut_widths(search.items, second, second + run.period, run.period);
  const Position spare_items = run.length() % run.period;
  const auto cost_of = [&](Position shift) {
    const Block& before = search.block(second + shift - 1);
    const Block& after = search.block(second + shift);
    return BorderCost{.width = widths[shift],
                      .loses_an_instance = prefers_most && shift > spare_items,
                      .shared_prefix = shared_prefix_length(before, after),
                      .starts_without_layer = after.layers == 0};
  };

  Position best = 0;
  for (Position shift = 1; shift < run.period; ++shift) {
    if (cost_of(shift) < cost_of(best)) best = shift;
  }
  return best;
}

}  // namespace

Tokens tokens_of(const Search& search, HashField field) {
  Tokens tokens(search.end());
  for (Position at = search.first(); at < search.end(); ++at) tokens[at] = search.block(at).*field;
  return tokens;
}

void for_each_free_run(const Search& search, const Tokens& tokens, const std::vector<bool>& taken,
                       const std::function<void(const Run&)>& use) {
  std::vector<Run> runs = all_runs(tokens, search.first());
  sort_by_saving(runs);

  for (const Run& run : runs) {
    Position begin = run.begin;
    while (begin < run.end) {
      Position end = begin;
      while (end < run.end && !taken[end]) ++end;
      if (end - begin >= 2 * run.period) use({.begin = begin, .end = end, .period = run.period});
      begin = end + 1;
    }
  }
}

std::vector<Positions> instances_of(const Search& search, const Run& run, bool prefers_most) {
  return instances_from(run, best_shift(search, run, prefers_most));
}

std::vector<Positions> instances_from(const Run& run, Position shift) {
  std::vector<Positions> instances;
  for (Position at = run.begin + shift; at + run.period <= run.end; at += run.period) {
    instances.push_back(positions_between(at, at + run.period));
  }
  return instances;
}

}  // namespace mxviz::structure
