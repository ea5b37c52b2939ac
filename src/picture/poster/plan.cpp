#include "picture/poster/plan.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "picture/poster/crossings.h"
#include "picture/poster/router.h"

namespace mxviz::poster {
namespace {

constexpr double kInsetGap = 16;
constexpr double kOutlineGap = 26;
constexpr size_t kMostRoutings = 12;  // so many proposals are tried before the poster is given up
constexpr double kScaleStep = 1.06;

// What a score is made of.
constexpr double kScaleWorth = 0.55;   // for text that is e times as large
constexpr double kShowingWorth = 2.4;  // for all that the model has to show
constexpr double kFirstInsetWorth = 0.3;
constexpr double kRepeatWorth = 0.06;     // for an inset whose block occurs more than once
constexpr double kInsetWirePrice = 0.06;  // for each wire between the strips of an inset
constexpr double kBoxPrice = 0.005;
constexpr double kInsetPrice = 0.03;
constexpr double kStripPrice = 0.04;
constexpr double kBranchPrice = 0.006;   // for each edge more than a tree has
constexpr double kPassingPrice = 0.2;    // for each strip that a wire must pass
constexpr double kPairStripPrice = 0.2;  // on top of kStripPrice, where two models must both turn
constexpr double kDetourPrice = 0.018;   // for each wire between strips, apart from the main one
constexpr double kCrosswisePrice = 0.1;  // for an outline in rows on a tall page, or in columns on a wide one
constexpr double kCrossingPrice = 0.16;  // for one crossing; four cost twice as much
constexpr double kTooFewBoxesPrice = 10;

double price_of(const Diagram& diagram) {
  const auto boxes = static_cast<double>(diagram.boxes.size());
  const auto turns = static_cast<double>(diagram.strips - 1);
  const double branches = std::max(0.0, static_cast<double>(diagram.wires.size()) - boxes);
  const double detours = std::max(0.0, static_cast<double>(diagram.loose_wires()) - turns);
  const double turn_price = kStripPrice + (diagram.headings.empty() ? 0 : kPairStripPrice);
  return kBoxPrice * boxes + turn_price * turns + kBranchPrice * branches + kDetourPrice * detours +
         kPassingPrice * static_cast<double>(diagram.passed_strips);
}

Size frame_size(const Inset& inset, const Diagram& diagram) {
  const Rect& caption = inset.caption.rect;
  return {std::max(diagram.size.width, caption.width) + 2 * kInsetPadding,
          diagram.size.height + caption.height + 2.5 * kInsetPadding};
}

// Insets stand on shelves, below the outline or beside it. For the second, x and y are swapped while they are placed.
struct Proposal {
  struct Entry {
    BlockKind kind = 0;
    const Inset* inset = nullptr;
    const Diagram* diagram = nullptr;
    Size size;
  };
  struct Shelf {
    std::vector<Entry> entries;
    Size size;
  };

  const Sketch* outline = nullptr;
  const Diagram* diagram = nullptr;
  bool is_beside = false;
  std::vector<Shelf> shelves;
  double scale = 1;
  double score = 0;

  Size turned(Size size) const { return is_beside ? Size{size.height, size.width} : size; }
  Point turned(Point point) const { return is_beside ? Point{point.y, point.x} : point; }

  // Turned.
  Size size() const {
    Size all = turned(diagram->size);
    for (const Shelf& shelf : shelves) {
      all.width = std::max(all.width, shelf.size.width);
      all.height += shelf.size.height + (&shelf == &shelves.front() ? kOutlineGap : kInsetGap);
    }
    return all;
  }
};

bool fits_in(Size size, Size room) { return size.width <= room.width && size.height <= room.height; }

// Adds insets to a proposal while they fit, those that show most first.
class Shelver {
 public:
  Shelver(const Sketches& sketches, Proposal proposal, Size room, Direction inset_direction)
      : sketches_(sketches),
        proposal_(std::move(proposal)),
        room_(proposal_.turned(room)),
        direction_(inset_direction) {}

  // With the score for all but the scale.
  Proposal fill() && {
    proposal_.score = -kShowingWorth * proposal_.outline->hidden - price_of(*proposal_.diagram);
    size_t boxes = proposal_.diagram->boxes.size();
    count_occurrences(*proposal_.outline, 1);

    for (size_t placed = 0; placed < kMostInsets && !waiting_.empty();) {
      const auto best =
          std::ranges::max_element(waiting_, {}, [&](const auto& entry) { return worth_of(entry.first); });
      const auto [kind, times] = *best;
      const double worth = worth_of(kind);
      waiting_.erase(best);
      tried_.insert(kind);

      const bool is_wanted = worth > 2 * kInsetPrice || boxes < sketches_.fewest_boxes;
      const Diagram* const diagram = is_wanted ? shelve(kind) : nullptr;
      if (diagram == nullptr) continue;
      if (placed == 0) proposal_.score += kFirstInsetWorth;
      ++placed;
      boxes += diagram->boxes.size();
      proposal_.score +=
          worth - kInsetPrice - price_of(*diagram) - kInsetWirePrice * static_cast<double>(diagram->loose_wires());
      count_occurrences(sketches_.insets.at(kind).sketch, times);
    }
    if (boxes < sketches_.fewest_boxes) proposal_.score -= kTooFewBoxesPrice;
    return std::move(proposal_);
  }

 private:
  void count_occurrences(const Sketch& sketch, double times) {
    for (const Occurrence& found : sketch.occurrences) {
      if (!sketches_.insets.contains(found.kind) || tried_.contains(found.kind)) continue;
      // In a box that holds other things too, the reader does not see where the block is.
      waiting_[found.kind] += times * found.times * (found.fills_box ? 1 : 0.9);
    }
  }

  // A block that occurs once is better opened in the outline.
  double worth_of(BlockKind kind) const {
    const double times = waiting_.at(kind);
    const double worth = kShowingWorth * sketches_.insets.at(kind).shows * times;
    return times > 1 ? worth + kRepeatWorth : 0.8 * worth;
  }

  // Returns the diagram that has found room, or null.
  const Diagram* shelve(BlockKind kind) {
    const Inset& inset = sketches_.insets.at(kind);
    for (const Diagram& diagram : inset.sketch.diagrams) {
      if (diagram.direction != direction_) continue;
      const Proposal::Entry entry{kind, &inset, &diagram, proposal_.turned(frame_size(inset, diagram))};
      const bool has_room = add_to_last_shelf(entry) || add_to_new_shelf(entry);
      if (has_room) return &diagram;
    }
    return nullptr;
  }

  bool add_to_last_shelf(const Proposal::Entry& entry) {
    if (proposal_.shelves.empty()) return false;
    Proposal::Shelf& shelf = proposal_.shelves.back();
    const Size before = shelf.size;
    shelf.size = {before.width + kInsetGap + entry.size.width, std::max(before.height, entry.size.height)};
    if (!fits_in(proposal_.size(), room_)) {
      shelf.size = before;
      return false;
    }
    shelf.entries.push_back(entry);
    return true;
  }

  bool add_to_new_shelf(const Proposal::Entry& entry) {
    proposal_.shelves.push_back({.entries = {entry}, .size = entry.size});
    if (fits_in(proposal_.size(), room_)) return true;
    proposal_.shelves.pop_back();
    return false;
  }

  const Sketches& sketches_;
  Proposal proposal_;
  Size room_;  // turned
  Direction direction_;
  std::map<BlockKind, double> waiting_;  // how often each occurs in what is placed
  std::set<BlockKind> tried_;
};

void score_scale(Proposal& proposal, const Room& room) {
  const Size size = proposal.turned(proposal.size());
  proposal.scale = std::min({room.largest_scale, room.size.width / size.width, room.size.height / size.height});
  proposal.score += kScaleWorth * std::log(proposal.scale);

  const bool is_wide_page = room.size.width > room.size.height;
  const bool is_in_rows = proposal.diagram->direction == Direction::right;
  if (is_wide_page != is_in_rows) proposal.score -= kCrosswisePrice;
}

// The best way to add insets to one diagram of an outline. Each inset that is added makes all text smaller.
std::optional<Proposal> best_around(const Sketches& sketches, const Sketch& outline, const Diagram& diagram,
                                    const Room& room) {
  std::optional<Proposal> best;
  const int steps = static_cast<int>(std::log(room.largest_scale) / std::log(kScaleStep));
  for (int step = 0; step <= steps; ++step) {
    const double scale = std::pow(kScaleStep, step);
    const Size size{room.size.width / scale, room.size.height / scale};
    if (!fits_in(diagram.size, size)) break;

    for (const bool is_beside : {false, true}) {
      for (const Direction direction : {Direction::right, Direction::down}) {
        const Proposal bare{.outline = &outline, .diagram = &diagram, .is_beside = is_beside};
        Proposal proposal = Shelver(sketches, bare, size, direction).fill();
        score_scale(proposal, room);
        if (!best || proposal.score > best->score) best = std::move(proposal);
      }
    }
  }
  return best;
}

PlacedInset placed_inset(const Proposal::Entry& entry, const Rect& frame) {
  PlacedInset placed;
  placed.sketch = &entry.inset->sketch;
  placed.diagram = *entry.diagram;
  placed.kind = entry.kind;
  placed.frame = frame;
  placed.caption = entry.inset->caption;
  placed.caption.rect.x = frame.x + kInsetPadding;
  placed.caption.rect.y = frame.y + kInsetPadding / 2;

  const Size size = placed.diagram.size;
  const double middle = (placed.caption.rect.bottom() + frame.bottom()) / 2;
  placed.corner = {frame.centre().x - size.width / 2, middle - size.height / 2};
  return placed;
}

// Everything is centred, and some of the spare room goes between the outline and the insets.
Plan plan_of(const Proposal& proposal, const Room& room) {
  Size all = proposal.size();
  const double spare = proposal.turned(room.size).height / proposal.scale - all.height;
  const double extra_gap = proposal.shelves.empty() ? 0 : std::min(spare / 3, kOutlineGap);
  all.height += extra_gap;

  const Size outline = proposal.turned(proposal.diagram->size);
  const Point outline_corner = proposal.turned(Point{(all.width - outline.width) / 2, 0});
  Plan plan{.outline = {proposal.outline, *proposal.diagram, outline_corner},
            .size = proposal.turned(all),
            .scale = proposal.scale};

  // The frames grow until all shelves are equally long.
  double longest = 0;
  for (const Proposal::Shelf& shelf : proposal.shelves) longest = std::max(longest, shelf.size.width);

  double top = outline.height + kOutlineGap + extra_gap;
  for (const Proposal::Shelf& shelf : proposal.shelves) {
    const double growth = (longest - shelf.size.width) / static_cast<double>(shelf.entries.size());
    double left = (all.width - longest) / 2;
    for (const Proposal::Entry& entry : shelf.entries) {
      const Point corner = proposal.turned(Point{left, top});
      const Size size = proposal.turned(Size{entry.size.width + growth, shelf.size.height});
      plan.insets.push_back(placed_inset(entry, {corner.x, corner.y, size.width, size.height}));
      left += entry.size.width + growth + kInsetGap;
    }
    top += shelf.size.height + kInsetGap;
  }
  return plan;
}

bool route_all(Plan& plan, const Style& style) {
  const auto route = [&](PlacedSketch& placed) {
    return route_between_strips(placed.sketch->chart.scene, style, placed.diagram);
  };
  return route(plan.outline) && std::ranges::all_of(plan.insets, route);
}

}  // namespace

std::optional<Plan> best_plan(const Sketches& sketches, const Room& room, const Style& style) {
  std::vector<Proposal> proposals;
  for (const Sketch& outline : sketches.outlines) {
    for (const Diagram& diagram : outline.diagrams) {
      std::optional<Proposal> proposal = best_around(sketches, outline, diagram, room);
      if (proposal) proposals.push_back(std::move(*proposal));
    }
  }
  std::ranges::sort(proposals, std::greater{}, &Proposal::score);
  proposals.resize(std::min(proposals.size(), kMostRoutings));

  // Crossings are known only after routing, and can only lower a score.
  std::optional<Plan> best;
  double best_score = std::numeric_limits<double>::lowest();
  for (const Proposal& proposal : proposals) {
    if (proposal.score <= best_score) break;
    Plan plan = plan_of(proposal, room);
    if (!route_all(plan, style)) continue;

    const auto crossings = static_cast<double>(count_crossings(plan.outline.diagram));
    const double score = proposal.score - kCrossingPrice * std::sqrt(crossings);
    if (score <= best_score) continue;
    best_score = score;
    best = std::move(plan);
  }
  return best;
}

}  // namespace mxviz::poster
