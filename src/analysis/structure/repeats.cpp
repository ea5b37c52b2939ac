// Repeats in sequence are periodic stretches of the flow's order.
#include <algorithm>
#include <optional>
#include <unordered_map>

#include "analysis/structure/finders.h"
#include "analysis/structure/names.h"

namespace mxviz::structure {
namespace {

constexpr Position kLongestPeriod = 512;

using Tokens = std::vector<uint64_t>;  // by position

struct Run {
  Position begin = 0, end = 0, period = 0;

  Position length() const { return end - begin; }
};

// The maximal stretches of at least two periods, longest first. Each holds a multiple of its period, so only those
// positions are tried.
std::vector<Run> periodic_runs(const Tokens& tokens, Position first) {
  const auto size = static_cast<Position>(tokens.size());
  std::vector<Run> runs;
  std::vector<Run> longest_at(size);
  for (Position period = 1; period <= std::min(kLongestPeriod, (size - first) / 2); ++period) {
    for (Position at = first; at + period < size; at += period) {
      if (tokens[at] != tokens[at + period]) continue;
      const Run& known = longest_at[at];
      if (known.period != 0 && period % known.period == 0 && at + period + known.period <= known.end) continue;
      Run run{.begin = at, .end = at + period, .period = period};
      while (run.begin > first && tokens[run.begin - 1] == tokens[run.begin - 1 + period]) --run.begin;
      while (run.end < size && tokens[run.end] == tokens[run.end - period]) ++run.end;
      if (run.length() < 2 * period) continue;
      runs.push_back(run);
      for (Position inside = run.begin; inside < run.end; ++inside) {
        if (longest_at[inside].length() < run.length()) longest_at[inside] = run;
      }
      at = run.end - period;
    }
  }
  // What a repeat saves is all but one instance.
  std::ranges::sort(
      runs, {}, [](const Run& run) { return std::tuple(int64_t{run.period} - run.length(), run.begin, run.period); });
  return runs;
}

// Offers `take` each part of each run that earlier ones have left. It marks in `taken` what it uses.
template <typename Take>
void share_out(const std::vector<Run>& runs, const std::vector<bool>& taken, Take take) {
  for (const Run& run : runs) {
    for (Position begin = run.begin; begin < run.end;) {
      Position end = begin;
      while (end < run.end && !taken[end]) ++end;
      if (end - begin >= 2 * run.period) take(Run{.begin = begin, .end = end, .period = run.period});
      begin = end + 1;
    }
  }
}

// A run may start anywhere in its period. Instances should meet at the narrowest place, where their names change, and
// start with a layer.
std::vector<Positions> instances_of(const Search& search, const Run& run, bool count_matters) {
  const Position second = run.begin + run.period;
  const std::vector<uint32_t> width = widths(search.flow, second, second + run.period, run.period);
  const auto cost = [&](Position shift) {
    const bool loses_one = count_matters && shift > run.length() % run.period;
    const std::string& before = search.block(second + shift - 1).scope;
    const std::string& after = search.block(second + shift).scope;
    const size_t kinship = before.empty() || after.empty() ? SIZE_MAX : common_scope(before, after).size();
    return std::tuple(width[shift], loses_one, kinship, search.block(second + shift).layers == 0);
  };
  Position best = 0;
  for (Position shift = 1; shift < run.period; ++shift) {
    if (cost(shift) < cost(best)) best = shift;
  }
  std::vector<Positions> instances;
  for (Position at = run.begin + best; at + run.period <= run.end; at += run.period) {
    instances.push_back(stretch(at, at + run.period));
  }
  return instances;
}

void claim(const Grouping& group, std::vector<bool>& taken) {
  for (const Positions& instance : group.instances) {
    for (const Position at : instance) taken[at] = true;
  }
}

// Equal tokens are not enough: the instances of one repeat are wired alike, inside and to each other.
Groupings split_by_wiring(const Search& search, std::vector<Positions> instances, uint64_t Block::* key) {
  Groupings groups;
  uint64_t previous = 0;
  for (Positions& instance : instances) {
    const uint64_t wiring = fingerprint(search.flow, instance, search.blocks, key);
    bool joins = !groups.empty() && wiring == previous;
    if (joins) {
      Grouping& group = groups.back();
      const auto kind =
          feeds(search.flow, group.instances.back(), instance) ? Block::Kind::sequence : Block::Kind::branches;
      if (group.instances.size() == 1) group.kind = kind;
      joins = group.kind == kind;
    }
    if (!joins) groups.push_back({.kind = Block::Kind::sequence});
    groups.back().instances.push_back(std::move(instance));
    previous = wiring;
  }
  return groups;
}

Tokens tokens_of(const Search& search, uint64_t Block::* key) {
  Tokens tokens(search.size());
  for (Position at = search.first(); at < search.size(); ++at) tokens[at] = search.block(at).*key;
  return tokens;
}

Groupings find_repeats(const Search& search, uint64_t Block::* key, size_t fewest) {
  Groupings repeats;
  std::vector<bool> taken(search.size());
  share_out(periodic_runs(tokens_of(search, key), search.first()), taken, [&](const Run& run) {
    // Two in a row turn up by chance, unless they are whole units.
    const bool is_plain = std::ranges::none_of(stretch(run.begin, run.begin + run.period),
                                               [&](Position at) { return search.block(at).kind == Block::Kind::unit; });
    for (Grouping& group : split_by_wiring(search, instances_of(search, run, true), key)) {
      if (group.instances.size() < (is_plain ? 3 : fewest)) continue;
      claim(group, taken);
      repeats.push_back(std::move(group));
    }
  });
  return repeats;
}

// Layers that read the same weights get the same token, and no others do.
Tokens step_tokens(const Search& search) {
  Tokens tokens = tokens_of(search, &Block::outline);
  for (Position at = search.first(); at < search.size(); ++at) {
    if (search.block(at).layers == 0) continue;
    if (search.block(at).kind != Block::Kind::node) {
      tokens[at] = mix(tokens[at], at);
      continue;
    }
    const std::vector<TensorRef>& inputs = search.graph[search.flow[at].block].inputs;
    if (inputs.size() > 1) tokens[at] = mix(tokens[at], inputs[1].node);
  }
  return tokens;
}

// The first and last steps of a loop differ a little from the rest, in their order and in how they treat the state.
// Gathers the like of `step` from before or after it, as far as that can be moved next to it.
std::optional<Positions> odd_step(const Search& search, const Tokens& tokens, const std::vector<bool>& taken,
                                  const Positions& step, bool before) {
  std::unordered_map<uint64_t, size_t> wanted;
  uint32_t missing_layers = 0;
  for (const Position at : step) {
    ++wanted[tokens[at]];
    missing_layers += search.block(at).layers;
  }
  Positions found;
  const auto is_settled = [&](Position at) {
    return (before ? at >= step.front() : at <= step.back()) || std::ranges::find(found, at) != found.end();
  };
  for (Position distance = 1; distance <= 4 * step.size(); ++distance) {
    const Position at = before ? step.front() - distance : step.back() + distance;
    if (at >= search.size() || search.flow[at].is_source() || taken[at]) break;
    const Item& item = search.flow[at];
    if (wanted[tokens[at]] == 0 || !std::ranges::all_of(before ? item.users : item.inputs, is_settled)) continue;
    --wanted[tokens[at]];
    missing_layers -= search.block(at).layers;
    found.push_back(at);
  }
  if (missing_layers > 0 || 3 * found.size() < 2 * step.size()) return std::nullopt;
  std::ranges::sort(found);
  return found;
}

}  // namespace

Groupings find_steps(const Search& search) {
  Groupings loops;
  const Tokens tokens = step_tokens(search);
  std::vector<bool> taken(search.size());
  share_out(periodic_runs(tokens, search.first()), taken, [&](const Run& run) {
    const auto is_layer = [&](Position at) { return search.block(at).layers > 0; };
    if (std::ranges::none_of(stretch(run.begin, run.begin + run.period), is_layer)) return;
    std::vector<Positions> steps = instances_of(search, run, false);
    if (steps.size() < 2 || !feeds(search.flow, steps[0], steps[1])) return;
    if (auto last = odd_step(search, tokens, taken, steps.back(), false)) steps.push_back(*std::move(last));
    if (auto first = odd_step(search, tokens, taken, steps.front(), true))
      steps.insert(steps.begin(), *std::move(first));
    // What the odd steps passed over stays outside, and must not join a loop that would then have to cross this one.
    for (Position at = steps.front().front(); at <= steps.back().back(); ++at) taken[at] = true;
    loops.push_back({.kind = Block::Kind::steps, .instances = std::move(steps)});
  });
  return loops;
}

Groupings find_sequences(const Search& search) { return find_repeats(search, &Block::signature, 2); }

Groupings find_varying_sequences(const Search& search) { return find_repeats(search, &Block::outline, 3); }

}  // namespace mxviz::structure
