#include "picture/render/trunks.h"

#include <algorithm>
#include <cmath>

#include "picture/render/canvas.h"

namespace mxviz::render {
namespace {

double grid_distance(Point from, Point to) { return std::abs(to.x - from.x) + std::abs(to.y - from.y); }

}  // namespace

Curve Trunks::unpainted_part(Curve shaft) {
  size_t first_unpainted = shaft.size() - 1;
  for (size_t start = 0; start + 3 < shaft.size(); start += 3) {
    const Point from = shaft[start];
    const Point to = shaft[start + 3];
    const Point key_end = is_straight(from, to) ? from : to;
    const auto [entry, is_new] = painted_ends_.try_emplace({from.x, from.y, key_end.x, key_end.y}, to);
    Point& painted_end = entry->second;

    if (!is_new) {
      const bool is_all_painted = grid_distance(from, to) <= grid_distance(from, painted_end);
      if (is_all_painted) continue;
      // With 0 to 30 painted, a segment from 0 to 50 begins at 30.
      if (start < first_unpainted) std::ranges::fill(std::span(shaft).subspan(start, 3), painted_end);
      painted_end = to;
    }
    first_unpainted = std::min(first_unpainted, start);
  }

  shaft.erase(shaft.begin(), shaft.begin() + static_cast<ptrdiff_t>(first_unpainted));
  return shaft;
}

}  // namespace mxviz::render
