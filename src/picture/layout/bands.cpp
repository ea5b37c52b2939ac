#include "picture/layout/bands.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "picture/layout/band.h"
#include "picture/layout/buckets.h"
#include "picture/layout/straighten.h"

namespace mxviz::layout {
namespace {

constexpr size_t kFewestBandRows = 8;
constexpr size_t kMostBandRows = 30;
constexpr size_t kLookAheadRows = 4;  // laid out with a band and then dropped, so that its end suits what follows

// dot's time grows much faster than its input.
constexpr size_t kItemsPerBand = 240;
constexpr size_t kWidestDotRow = 48;
constexpr size_t kMostDotLinks = 1500;

// The rows [begin, end).
struct RowRange {
  size_t begin = 0;
  size_t end = 0;
};

class BandPlacer {
 public:
  BandPlacer(std::span<const Item> items, std::span<const Link> links)
      : items_(items),
        links_(links),
        rows_(items_by_row(items)),
        arriving_(Buckets::by(&Link::to, links, items.size())),
        stiffest_leaving_(items.size()),
        index_in_band_(items.size()),
        centres_(items.size()) {
    for (const Link& link : links) {
      uint32_t& stiffest = stiffest_leaving_[link.from];
      stiffest = std::max(stiffest, link.stiffness);
    }
  }

  std::vector<double> run() {
    size_t begin = 0;
    while (begin < rows_.size()) {
      const size_t end = end_of_band(begin);
      place({begin, end});
      begin = end;
    }
    straighten(items_, links_, centres_);
    return std::move(centres_);
  }

 private:
  bool leads_on(uint32_t item) const { return stiffest_leaving_[item] > 0; }

  // How many items a band would inherit if it began after this row.
  size_t cut_width(size_t row) const {
    size_t count = 0;
    for (const uint32_t item : rows_[row]) {
      if (leads_on(item)) ++count;
    }
    return count;
  }

  // A band ends where only one item leads on. If it grows too large first, it ends at its narrowest cut.
  size_t end_of_band(size_t begin) const {
    size_t narrowest_row = begin;
    size_t item_count = 0;
    for (size_t row = begin; row < rows_.size(); ++row) {
      const size_t row_count = row - begin + 1;
      const bool is_long_enough = row_count >= kFewestBandRows;
      const bool has_one_item = rows_[row].size() == 1;
      const size_t width = cut_width(row);
      if (width <= 1 && (has_one_item || is_long_enough)) return row + 1;

      const bool is_best_cut = row_count <= kFewestBandRows || width < cut_width(narrowest_row);
      if (is_best_cut) narrowest_row = row;

      item_count += rows_[row].size();
      const bool is_full = row_count >= kMostBandRows || (is_long_enough && item_count >= kItemsPerBand);
      if (is_full) return narrowest_row + 1;
    }
    return rows_.size();
  }

  // The items of the row above that lead into this one, from left to right.
  std::vector<uint32_t> inherited_by(size_t row) const {
    if (row == 0) return {};
    std::vector<uint32_t> inherited;
    for (const uint32_t item : rows_[row - 1]) {
      if (leads_on(item)) inherited.push_back(item);
    }
    std::ranges::sort(inherited, {}, [&](uint32_t item) { return centres_[item]; });
    return inherited;
  }

  void add_item(Band& band, uint32_t item, uint32_t row_in_band) {
    index_in_band_[item] = static_cast<uint32_t>(band.items.size());
    band.items.push_back({.row = row_in_band, .width = items_[item].width, .is_lane = items_[item].is_lane});
  }

  void add_links_to(Band& band, uint32_t item) const {
    for (const uint32_t index : arriving_[item]) {
      const Link& link = links_[index];
      band.links.push_back({index_in_band_[link.from], index_in_band_[link.to], link.stiffness});
    }
  }

  // Rows and items count from 0 again, so that repeated blocks give equal bands.
  Band make_band(const std::vector<uint32_t>& inherited, RowRange range) {
    Band band{.inherited = static_cast<uint32_t>(inherited.size())};
    for (const uint32_t item : inherited) add_item(band, item, 0);

    uint32_t row_in_band = inherited.empty() ? 0 : 1;
    for (size_t row = range.begin; row < range.end; ++row) {
      for (const uint32_t item : rows_[row]) {
        add_item(band, item, row_in_band);
        add_links_to(band, item);
      }
      ++row_in_band;
    }
    return band;
  }

  // By the cheapest method that suits the band.
  std::vector<double> centres_in(const Band& band, RowRange range) const {
    size_t widest_row = band.inherited;
    for (size_t row = range.begin; row < range.end; ++row) widest_row = std::max(widest_row, rows_[row].size());
    const bool is_chain = widest_row == 1;
    if (is_chain) return std::vector<double>(band.items.size());

    const bool branches_end_here = range.end == rows_.size() || rows_[range.end - 1].size() == 1;
    if (branches_end_here) {
      std::optional<std::vector<double>> fan = place_as_fan(band);
      if (fan) return *std::move(fan);
    }

    const bool suits_dot = widest_row <= kWidestDotRow && band.links.size() <= kMostDotLinks;
    return suits_dot ? place_with_dot(band) : place_by_sweeps(band);
  }

  // How far a band must slide for its stiffest inherited item to be where the band above has it.
  double shift_into_line(const std::vector<uint32_t>& inherited, const std::vector<double>& centres) const {
    if (inherited.empty()) return 0;
    const uint32_t anchor = std::ranges::max(inherited, {}, [&](uint32_t item) { return stiffest_leaving_[item]; });
    return centres_[anchor] - centres[index_in_band_[anchor]];
  }

  void place(RowRange range) {
    RowRange laid_out = range;
    const bool cuts_branches = cut_width(range.end - 1) > 1;
    if (cuts_branches) laid_out.end = std::min(range.end + kLookAheadRows, rows_.size());

    const std::vector<uint32_t> inherited = inherited_by(range.begin);
    const Band band = make_band(inherited, laid_out);
    const std::vector<double> centres = centres_in(band, laid_out);
    const double shift = shift_into_line(inherited, centres);

    for (size_t row = range.begin; row < range.end; ++row) {
      for (const uint32_t item : rows_[row]) centres_[item] = std::round(centres[index_in_band_[item]] + shift);
      keep_apart(row);
    }
  }

  // The rest of the layout relies on this, whichever version of Graphviz placed the row.
  void keep_apart(size_t row) {
    if (rows_[row].size() < 2) return;
    std::vector<uint32_t> order(rows_[row].begin(), rows_[row].end());
    std::ranges::sort(order, {}, [&](uint32_t item) { return std::pair(centres_[item], item); });

    for (size_t index = 1; index < order.size(); ++index) {
      const uint32_t left = order[index - 1];
      const uint32_t right = order[index];
      const double nearest = centres_[left] + least_distance(items_[left], items_[right]);
      centres_[right] = std::max(centres_[right], nearest);
    }
  }

  std::span<const Item> items_;
  std::span<const Link> links_;
  Buckets rows_;
  Buckets arriving_;
  std::vector<uint32_t> stiffest_leaving_;  // of each item: the greatest stiffness of a link that leaves it, or 0
  std::vector<uint32_t> index_in_band_;     // of each item, in the band that was made last
  std::vector<double> centres_;
};

}  // namespace

std::vector<double> place_in_bands(std::span<const Item> items, std::span<const Link> links) {
  if (items.empty()) return {};
  return BandPlacer(items, links).run();
}

}  // namespace mxviz::layout
