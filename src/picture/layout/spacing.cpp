#include "picture/layout/spacing.h"

#include <cstddef>

namespace mxviz::layout {
namespace {

// Neighbours that touch, and so move together.
struct Cluster {
  void absorb(const Cluster& earlier) {
    strength += earlier.strength;
    shift += (earlier.shift - shift) * earlier.strength / strength;
  }

  double shift = 0;  // the weighted mean of the shifts that its members wish for
  double strength = 0;
  size_t end = 0;  // the index after its last member
};

}  // namespace

// All are first packed tightly from 0, and then shifted. Nothing overlaps as long as no shift is less than the one
// before it. That is isotonic regression, solved here by pooling adjacent violators.
std::vector<double> spaced_out(std::span<const Wish> wishes) {
  std::vector<double> centres;
  std::vector<Cluster> clusters;
  double packed_width = 0;
  for (const Wish& wish : wishes) {
    const double packed_centre = packed_width + wish.width / 2;
    centres.push_back(packed_centre);
    packed_width += wish.width;

    Cluster cluster{.shift = wish.centre - packed_centre, .strength = wish.strength, .end = centres.size()};
    while (!clusters.empty() && clusters.back().shift > cluster.shift) {
      cluster.absorb(clusters.back());
      clusters.pop_back();
    }
    clusters.push_back(cluster);
  }

  size_t begin = 0;
  for (const Cluster& cluster : clusters) {
    for (size_t index = begin; index < cluster.end; ++index) centres[index] += cluster.shift;
    begin = cluster.end;
  }
  return centres;
}

}  // namespace mxviz::layout
