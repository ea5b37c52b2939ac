// The time steps of an unrolled loop: a sequence whose instances read the same weights.
#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "analysis/structure/finders.h"
#include "analysis/structure/likeness.h"
#include "analysis/structure/periods.h"

namespace mxviz::structure {
namespace {

// An outer step is looked for within so many lengths of a step. Another loop may lie between its two halves.
constexpr size_t kUsualReach = 4;
constexpr size_t kLongReach = 24;
constexpr size_t kMostBorders = 64;  // that are tried for one loop

// Layers get equal tokens only if they read the same weights.
Tokens step_tokens(const Search& search) {
  Tokens tokens = tokens_of(search, &Block::structure_hash);
  for (Position at = search.first(); at < search.end(); ++at) {
    const Block& block = search.block(at);
    if (block.layers == 0) continue;
    if (block.kind != Block::Kind::node) {
      tokens[at] = mix(tokens[at], at);  // equal to no other
      continue;
    }
    const Node& layer = search.graph[search.items[at].block];
    if (layer.inputs.size() > 1) tokens[at] = mix(tokens[at], layer.inputs[1].node);
  }
  return tokens;
}

class StepFinder {
 public:
  explicit StepFinder(const Search& search) : search_(search), tokens_(step_tokens(search)), taken_(search.end()) {}

  Groupings find() && {
    for_each_free_run(search_, tokens_, taken_, [this](const Run& run) { try_as_loop(run); });
    return std::move(loops_);
  }

 private:
  enum class Side : uint8_t { before, after };

  void try_as_loop(const Run& run) {
    const auto has_layer = [&](Position at) { return search_.block(at).layers > 0; };
    if (std::ranges::none_of(run.first_period(), has_layer)) return;
    std::vector<Positions> steps = with_outer_steps(instances_of(search_, run, /*prefers_most=*/false), kUsualReach);
    if (steps.empty()) return;
    if (leaves_out_layer(run, steps)) steps = with_best_border(run, std::move(steps));

    // A later loop may lie among the items that an outer step skipped. It passes no taken item, so the two do not
    // cross.
    for (const Positions& step : steps) {
      for (const Position at : step) taken_[at] = true;
    }
    loops_.push_back({.kind = Block::Kind::steps, .instances = std::move(steps)});
  }

  // None unless they follow each other.
  std::vector<Positions> with_outer_steps(std::vector<Positions> steps, size_t reach) const {
    if (steps.size() < 2 || !feeds(search_.items, steps[0], steps[1])) return {};
    std::optional<Positions> last = outer_step(steps.back(), Side::after, reach);
    if (last) steps.push_back(*std::move(last));
    std::optional<Positions> first = outer_step(steps.front(), Side::before, reach);
    if (first) steps.insert(steps.begin(), *std::move(first));
    return steps;
  }

  // Whether a layer near the steps, but outside them, shares its weights with them.
  bool leaves_out_layer(const Run& run, const std::vector<Positions>& steps) const {
    const auto first_period = std::span(tokens_).subspan(run.begin, run.period);
    const auto is_left_out = [&](Position at) {
      return is_free(at) && search_.block(at).layers > 0 && std::ranges::count(first_period, tokens_[at]) > 0;
    };
    for (Position distance = 1; distance <= run.period; ++distance) {
      if (is_left_out(steps.front().front() - distance) || is_left_out(steps.back().back() + distance)) return true;
    }
    return false;
  }

  // In a step of two cells, the narrowest border may lie between them. That leaves half a step at each end of the loop,
  // so this looks for the narrowest border that gives more steps.
  std::vector<Positions> with_best_border(const Run& run, std::vector<Positions> steps) const {
    const Position second = run.begin + run.period;
    const std::vector<uint32_t> widths = cut_widths(search_.items, second, second + run.period, run.period);
    Positions shifts = positions_between(0, run.period);
    std::ranges::sort(shifts, {}, [&](Position shift) { return std::pair(widths[shift], shift); });
    shifts.resize(std::min<size_t>(shifts.size(), kMostBorders));
    for (const Position shift : shifts) {
      std::vector<Positions> other = with_outer_steps(instances_from(run, shift), kLongReach);
      if (other.size() > steps.size()) return other;
    }
    return steps;
  }

  // The first and last steps of a loop break the period: the first has its zero states between its operators, and the
  // last may compute no state for a next one. So this collects the tokens of `step` in any order, on one side of it.
  // It needs all the layers, and two thirds of the items.
  std::optional<Positions> outer_step(const Positions& step, Side side, size_t reach) const {
    std::unordered_map<uint64_t, size_t> missing_tokens;
    uint32_t missing_layers = 0;
    for (const Position at : step) {
      ++missing_tokens[tokens_[at]];
      missing_layers += search_.block(at).layers;
    }

    Positions found;
    for (Position distance = 1; distance <= reach * step.size(); ++distance) {
      const Position at = side == Side::before ? step.front() - distance : step.back() + distance;
      if (!is_free(at)) break;
      size_t& missing = missing_tokens[tokens_[at]];
      if (missing == 0 || !can_move_next_to(step, side, found, at)) continue;

      --missing;
      missing_layers -= search_.block(at).layers;
      found.push_back(at);
    }

    const bool has_enough_items = 3 * found.size() >= 2 * step.size();
    if (missing_layers > 0 || !has_enough_items) return std::nullopt;
    std::ranges::sort(found);
    return found;
  }

  // A position before 0 has wrapped around, and so is beyond the end.
  bool is_free(Position at) const { return at < search_.end() && !search_.items[at].is_external() && !taken_[at]; }

  // An item cannot move past a skipped one that it is wired to.
  bool can_move_next_to(const Positions& step, Side side, const Positions& found, Position at) const {
    const auto was_skipped = [&](Position other) {
      const bool lies_between = side == Side::before ? other < step.front() : other > step.back();
      return lies_between && std::ranges::find(found, other) == found.end();
    };
    const Item& item = search_.items[at];
    return std::ranges::none_of(side == Side::before ? item.users : item.inputs, was_skipped);
  }

  const Search& search_;
  Tokens tokens_;
  std::vector<bool> taken_;
  Groupings loops_;
};

}  // namespace

Groupings find_steps(const Search& search) { return StepFinder(search).find(); }

}  // namespace mxviz::structure
