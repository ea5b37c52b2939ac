#include "picture/layout/bands.h"

#include <algorithm>
#include <cmath>

#include "picture/layout/buckets.h"

namespace mxviz::layout {
namespace {

constexpr size_t kFewestBandRows = 8;
constexpr size_t kMostBandRows = 30;
constexpr size_t kLookAheadRows = 4;  // laid out with a band and then dropped, so that its end suits what follows
// dot's time grows much faster than its input.
constexpr size_t kItemsPerBand = 240;
constexpr size_t kWidestDotRow = 48;
constexpr size_t kMostDotLinks = 1500;

class BandJoiner {
 public:
  BandJoiner(std::span<const Item> items, std::span<const Link> links)
      : items_(items),
        links_(links),
        rows_(std::ranges::max(items, {}, &Item::row).row + 1, items.size(),
              [&](size_t item) { return items[item].row; }),
        arriving_(items.size(), links.size(), [&](size_t link) { return links[link].to; }),
        pull_down_(items.size()),
        local_(items.size()),
        centres_(items.size()) {
    for (const Link& link : links) pull_down_[link.from] = std::max(pull_down_[link.from], link.weight);
  }

  std::vector<double> run() {
    for (size_t begin = 0; begin < rows_.size();) {
      const size_t end = end_of_band(begin);
      place(begin, end);
      begin = end;
    }
    straighten(items_, links_, centres_);
    return std::move(centres_);
  }

 private:
  size_t leading_on(size_t row) const {
    return static_cast<size_t>(std::ranges::count_if(rows_[row], [&](uint32_t item) { return pull_down_[item] > 0; }));
  }

  // After a row that only one item leads on from; failing that, after the narrowest within reach.
  size_t end_of_band(size_t begin) const {
    size_t narrowest = begin;
    size_t items = 0;
    for (size_t row = begin; row < rows_.size(); ++row) {
      const size_t depth = row - begin + 1;
      if (leading_on(row) <= 1 && (rows_[row].size() == 1 || depth >= kFewestBandRows)) return row + 1;
      if (depth <= kFewestBandRows || leading_on(row) < leading_on(narrowest)) narrowest = row;
      items += rows_[row].size();
      if (depth >= kMostBandRows || (depth >= kFewestBandRows && items >= kItemsPerBand)) return narrowest + 1;
    }
    return rows_.size();
  }

  // The items of the row above that lead into the band, from left to right.
  std::vector<uint32_t> ports_above(size_t begin) const {
    std::vector<uint32_t> ports;
    if (begin == 0) return ports;
    std::ranges::copy_if(rows_[begin - 1], std::back_inserter(ports),
                         [&](uint32_t item) { return pull_down_[item] > 0; });
    std::ranges::sort(ports, {}, [&](uint32_t item) { return centres_[item]; });
    return ports;
  }

  Band band_of(const std::vector<uint32_t>& ports, size_t begin, size_t end) {
    Band band{.ports = static_cast<uint32_t>(ports.size())};
    const auto add = [&](uint32_t item, size_t row) {
      local_[item] = static_cast<uint32_t>(band.items.size());
      band.items.push_back({static_cast<uint32_t>(row), items_[item].width, items_[item].is_lane});
    };
    for (const uint32_t port : ports) add(port, 0);
    for (size_t row = begin; row < end; ++row) {
      for (const uint32_t item : rows_[row]) {
        add(item, row - begin + (ports.empty() ? 0 : 1));
        for (const uint32_t link : arriving_[item]) {
          band.links.push_back({local_[links_[link].from], local_[item], links_[link].weight});
        }
      }
    }
    return band;
  }

  std::vector<double> centres_of(const Band& band, size_t begin, size_t end) const {
    size_t widest = band.ports;
    for (size_t row = begin; row < end; ++row) widest = std::max(widest, rows_[row].size());
    if (widest == 1) return std::vector<double>(band.items.size());
    const bool is_closed = end == rows_.size() || rows_[end - 1].size() == 1;
    if (auto fan = is_closed ? place_as_fan(band) : std::nullopt) return *std::move(fan);
    return widest <= kWidestDotRow && band.links.size() <= kMostDotLinks ? place_with_dot(band) : place_by_sweeps(band);
  }

  void place(size_t begin, size_t end) {
    const std::vector<uint32_t> ports = ports_above(begin);
    const size_t reach = leading_on(end - 1) > 1 ? std::min(end + kLookAheadRows, rows_.size()) : end;
    const std::vector<double> centres = centres_of(band_of(ports, begin, reach), begin, reach);

    double shift = 0;
    if (!ports.empty()) {
      const uint32_t anchor = std::ranges::max(ports, {}, [&](uint32_t item) { return pull_down_[item]; });
      shift = centres_[anchor] - centres[local_[anchor]];
    }
    for (size_t row = begin; row < end; ++row) {
      for (const uint32_t item : rows_[row]) centres_[item] = std::round(centres[local_[item]] + shift);
      keep_apart(row);
    }
  }

  // What the rest of the layout relies on, whichever version of Graphviz placed the row.
  void keep_apart(size_t row) {
    if (rows_[row].size() < 2) return;
    std::vector<uint32_t> items(rows_[row].begin(), rows_[row].end());
    std::ranges::sort(items, {}, [&](uint32_t item) { return std::pair(centres_[item], item); });
    for (size_t index = 1; index < items.size(); ++index) {
      const double apart = least_distance(items_[items[index - 1]], items_[items[index]]);
      centres_[items[index]] = std::max(centres_[items[index]], centres_[items[index - 1]] + apart);
    }
  }

  std::span<const Item> items_;
  std::span<const Link> links_;
  Buckets rows_, arriving_;
  std::vector<uint32_t> pull_down_;  // the weight of the heaviest link that leaves each item
  std::vector<uint32_t> local_;      // each item's index in the band at hand
  std::vector<double> centres_;
};

}  // namespace

std::vector<double> place_in_bands(std::span<const Item> items, std::span<const Link> links) {
  return items.empty() ? std::vector<double>() : BandJoiner(items, links).run();
}

}  // namespace mxviz::layout
