#include "picture/poster/cuts.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace mxviz::poster {
namespace {

constexpr double kRankGap = 16;
constexpr double kCutEdgeCost = 0.1;  // as much as two strips that are 22% too long and too short

struct Stretch {
  double begin = 0;
  double end = 0;
};

// Along the direction of the data. A box in a frame takes that of its frame.
Stretch stretch_of(BoxId id, const Scene& scene, const Geometry& whole) {
  const GroupId group = scene.boxes[id].group;
  const Rect& rect = group == kNoGroup ? whole.boxes[id].rect : whole.groups[group].rect;
  if (scene.direction == Direction::right) return {rect.x, rect.right()};
  return {rect.y, rect.bottom()};
}

}  // namespace

Cutter::Cutter(const Scene& scene, const Geometry& whole) : rank_of_box_(scene.boxes.size()), ends_{0} {
  std::vector<BoxId> order(scene.boxes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](BoxId id) { return stretch_of(id, scene, whole).begin; });

  double reached = -std::numeric_limits<double>::infinity();
  for (const BoxId id : order) {
    const Stretch stretch = stretch_of(id, scene, whole);
    if (stretch.begin >= reached) {
      ends_.push_back(ends_.back() + kRankGap);
      reached = stretch.begin;
    }
    ends_.back() += std::max(0.0, stretch.end - reached);
    reached = std::max(reached, stretch.end);
    rank_of_box_[id] = ranks() - 1;
  }

  edges_into_.resize(ranks());
  for (const Edge& edge : scene.edges) {
    for (size_t rank = rank_of_box_[edge.from] + 1; rank <= rank_of_box_[edge.to]; ++rank) ++edges_into_[rank];
  }
}

std::vector<size_t> Cutter::strip_of_boxes(size_t strips) const {
  struct Choice {
    double cost = std::numeric_limits<double>::infinity();
    size_t start = 0;  // the first rank of the last strip
  };
  // best[s][r] puts the first r ranks into s strips.
  std::vector best(strips + 1, std::vector<Choice>(ranks() + 1));
  best[0][0].cost = 0;
  const double even_length = ends_.back() / static_cast<double>(strips);
  for (size_t strip = 1; strip <= strips; ++strip) {
    for (size_t end = strip; end <= ranks(); ++end) {
      for (size_t start = strip - 1; start < end; ++start) {
        const double share = (ends_[end] - ends_[start]) / even_length;
        const double cut_cost = kCutEdgeCost * static_cast<double>(edges_into_[start]);
        const double cost = best[strip - 1][start].cost + share * share + cut_cost;
        if (cost < best[strip][end].cost) best[strip][end] = {cost, start};
      }
    }
  }

  std::vector<size_t> strip_of_rank(ranks());
  size_t end = ranks();
  for (size_t strip = strips; strip > 0; --strip) {
    const size_t start = best[strip][end].start;
    for (size_t rank = start; rank < end; ++rank) strip_of_rank[rank] = strip - 1;
    end = start;
  }

  std::vector<size_t> result(rank_of_box_.size());
  std::ranges::transform(rank_of_box_, result.begin(), [&](size_t rank) { return strip_of_rank[rank]; });
  return result;
}

}  // namespace mxviz::poster
