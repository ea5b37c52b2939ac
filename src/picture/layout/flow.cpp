#include "picture/layout/flow.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "picture/layout/bands.h"
#include "picture/layout/buckets.h"
#include "picture/layout/ranks.h"

namespace mxviz::layout {
namespace {

constexpr uint32_t kLaneWidth = 10;
constexpr uint32_t kPieceSpacing = 18;
constexpr double kArrowSpacing = 12;
constexpr uint32_t kLaneWeight = 16;
constexpr uint32_t kChainWeight = 8;

// The room that an S-curve needs to move this far sideways.
double curve_length(double sideways) { return std::ceil(std::clamp(2.3 * std::sqrt(sideways), 4.0, 240.0)); }

class FlowPlacer {
 public:
  explicit FlowPlacer(Flow& flow) : flow_(flow), first_lane_(flow.wires.size()), landing_(flow.wires.size()) {}

  void run() {
    add_spots();
    add_lanes(mark_main_path());
    weigh_links();
    centres_ = place_in_bands(items_, links_);
    const double axis = centres_[main_spot_];
    for (double& centre : centres_) centre = flow_.mirrored ? axis - centre : centre - axis;
    choose_landings();
    stack_rows();
    for (size_t wire = 0; wire < flow_.wires.size(); ++wire) route(wire);
    measure();
  }

 private:
  uint32_t source(size_t wire) const { return flow_.pieces[flow_.wires[wire].from].spot; }
  uint32_t target(size_t wire) const { return flow_.pieces[flow_.wires[wire].to].spot; }
  uint32_t lanes_of(size_t wire) const { return flow_.rows[target(wire)] - flow_.rows[source(wire)] - 1; }
  double start_of(size_t wire) const { return centres_[source(wire)] + flow_.wires[wire].from_offset; }
  // Where the wire is after passing this many rows.
  double x_after(size_t wire, uint32_t rows) const {
    if (rows == 0) return start_of(wire);
    return rows > lanes_of(wire) ? landing_[wire] : centres_[first_lane_[wire] + rows - 1];
  }

  void add_spots() {
    for (const uint32_t row : flow_.rows) items_.push_back({row, kLaneWidth});
    for (const Flow::Piece& piece : flow_.pieces) {
      const auto reach = static_cast<uint32_t>(std::ceil(std::max(piece.left, piece.right)));
      if (reach > 0) items_[piece.spot].width = std::max(items_[piece.spot].width, 2 * reach + kPieceSpacing);
    }
  }

  std::vector<bool> mark_main_path() {
    std::vector<uint32_t> weights(flow_.rows.size());
    for (const Flow::Piece& piece : flow_.pieces) weights[piece.spot] = std::max(weights[piece.spot], piece.weight);
    std::vector<Arc> arcs;
    arcs.reserve(flow_.wires.size());
    for (size_t wire = 0; wire < flow_.wires.size(); ++wire) arcs.push_back({source(wire), target(wire)});
    std::vector<bool> is_main(arcs.size());
    for (const uint32_t wire : main_path(flow_.rows, weights, arcs)) {
      is_main[wire] = true;
      main_spot_ = target(wire);
    }
    return is_main;
  }

  void add_lanes(const std::vector<bool>& is_main) {
    std::vector<uint32_t> order(flow_.wires.size());
    std::iota(order.begin(), order.end(), 0);
    const auto outlet_of = [&](uint32_t wire) { return std::pair(source(wire), flow_.wires[wire].outlet); };
    std::ranges::sort(order, {}, [&](uint32_t wire) { return std::pair(outlet_of(wire), wire); });

    uint32_t first_lane = 0;
    std::vector<size_t> trunk;  // the link into each lane of the outlet at hand
    for (size_t index = 0; index < order.size(); ++index) {
      const uint32_t wire = order[index];
      if (index == 0 || outlet_of(wire) != outlet_of(order[index - 1])) {
        first_lane = static_cast<uint32_t>(items_.size());
        trunk.clear();
      }
      first_lane_[wire] = first_lane;
      const uint32_t weight = is_main[wire] ? kMainPathWeight : 1;
      uint32_t previous = source(wire);
      for (uint32_t lane = 0; lane < lanes_of(wire); ++lane) {
        if (lane == trunk.size()) {
          trunk.push_back(links_.size());
          links_.push_back({previous, first_lane + lane, lane == 0 ? 1 : kLaneWeight});
          items_.push_back({items_[previous].row + 1, kLaneWidth, true});
        }
        links_[trunk[lane]].weight = std::max(links_[trunk[lane]].weight, weight);
        previous = first_lane + lane;
      }
      links_.push_back({previous, target(wire), weight});
    }
  }

  // Links that neither fork nor join stay straight at the cost of those that do.
  void weigh_links() {
    const auto ends = [](const Link& link) { return std::pair(link.from, link.to); };
    std::ranges::sort(links_, std::less{},
                      [](const Link& link) { return std::tuple(link.from, link.to, ~link.weight); });
    links_.erase(std::ranges::unique(links_, {}, ends).begin(), links_.end());
    std::vector<uint32_t> leaving(items_.size());
    std::vector<uint32_t> arriving(items_.size());
    for (const Link& link : links_) {
      ++leaving[link.from];
      ++arriving[link.to];
    }
    for (Link& link : links_) {
      if (leaving[link.from] == 1 && arriving[link.to] == 1) link.weight = std::max(link.weight, kChainWeight);
    }
  }

  void choose_landings() {
    const Buckets arriving(flow_.pieces.size(), flow_.wires.size(), [&](size_t wire) { return flow_.wires[wire].to; });
    for (size_t index = 0; index < flow_.pieces.size(); ++index) {
      const Flow::Piece& piece = flow_.pieces[index];
      for (const uint32_t wire : arriving[index]) {
        landing_[wire] = centres_[piece.spot] + flow_.wires[wire].to_offset.value_or(0);
      }
      if (piece.landing > 0 && arriving[index].size() > 1) spread(piece, arriving[index]);
    }
  }

  // Arrows land in the order that they come in, and a straight one stays straight.
  void spread(const Flow::Piece& piece, std::span<const uint32_t> arriving) {
    const double axis = centres_[piece.spot];
    const auto offset_above = [&](uint32_t wire) { return x_after(wire, lanes_of(wire)) - axis; };
    std::vector<uint32_t> wires(arriving.begin(), arriving.end());
    std::ranges::sort(wires, {}, [&](uint32_t wire) { return std::pair(offset_above(wire), wire); });
    const auto last = static_cast<double>(wires.size() - 1);
    const double spacing = std::min(kArrowSpacing, 2 * piece.landing / last);
    std::vector<Wish> wishes;
    wishes.reserve(wires.size());
    for (const uint32_t wire : wires) {
      const double above = offset_above(wire);
      const bool is_overhead = std::abs(above) <= piece.landing;
      const double wanted = is_overhead ? above : std::copysign(piece.landing * 0.6, above);
      wishes.push_back({wanted, spacing, is_overhead ? 1e6 : 1});
    }
    const std::vector<double> offsets = spaced_out(wishes);
    for (size_t index = 0; index < wires.size(); ++index) {
      const auto before = static_cast<double>(index);
      const double offset = std::min(std::max(offsets[index], before * spacing - piece.landing),
                                     piece.landing - (last - before) * spacing);
      landing_[wires[index]] = axis + std::round(offset * 2) / 2;
    }
  }

  void stack_rows() {
    const size_t count = std::ranges::max(flow_.rows) + 1;
    std::vector<double> lengths(count);
    std::vector<double> sideways(count);
    for (const Flow::Piece& piece : flow_.pieces) {
      double& length = lengths[flow_.rows[piece.spot]];
      length = std::max(length, piece.length + piece.tail);
    }
    for (size_t wire = 0; wire < flow_.wires.size(); ++wire) {
      for (uint32_t passed = 0; passed <= lanes_of(wire); ++passed) {
        double& most = sideways[flow_.rows[source(wire)] + passed];
        most = std::max(most, std::abs(x_after(wire, passed + 1) - x_after(wire, passed)));
      }
    }
    double y = 0;
    for (size_t row = 0; row < count; ++row) {
      row_starts_.push_back(y);
      row_ends_.push_back(y + lengths[row]);
      y = row_ends_.back() + curve_length(sideways[row]) + kArrowLength;
    }
    for (Flow::Piece& piece : flow_.pieces) {
      const uint32_t row = flow_.rows[piece.spot];
      piece.at = {centres_[piece.spot], piece.hangs ? row_ends_[row] - piece.length - piece.tail : row_starts_[row]};
    }
  }

  void route(size_t index) {
    Flow::Wire& wire = flow_.wires[index];
    const Flow::Piece& from = flow_.pieces[wire.from];
    wire.route = {{start_of(index), from.at.y + from.length}};
    for (uint32_t passed = 0; passed <= lanes_of(index); ++passed) {
      const size_t row = flow_.rows[from.spot] + passed;
      const double x = wire.route.back().x;
      const double next = x_after(index, passed + 1);
      if (next != x)
        wire.route.insert(wire.route.end(), {{x, row_ends_[row]}, {next, row_starts_[row + 1] - kArrowLength}});
    }
    wire.route.push_back({landing_[index], flow_.pieces[wire.to].at.y});
  }

  void measure() {
    const auto [least, most] = std::ranges::minmax(centres_);
    flow_.left = -least;
    flow_.right = most;
    flow_.length = 0;
    for (const Flow::Piece& piece : flow_.pieces) {
      flow_.left = std::max(flow_.left, piece.left - piece.at.x);
      flow_.right = std::max(flow_.right, piece.right + piece.at.x);
      flow_.length = std::max(flow_.length, piece.at.y + piece.length);
    }
  }

  Flow& flow_;
  std::vector<Item> items_;  // the spots, then the lanes
  std::vector<Link> links_;
  uint32_t main_spot_ = 0;
  std::vector<uint32_t> first_lane_;  // of each wire
  std::vector<double> landing_;       // of each wire
  std::vector<double> centres_, row_starts_, row_ends_;
};

}  // namespace

void place(Flow& flow) {
  if (!flow.pieces.empty()) FlowPlacer(flow).run();
}

}  // namespace mxviz::layout
