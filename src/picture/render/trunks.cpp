#include "picture/render/trunks.h"

#include <algorithm>
#include <cmath>

namespace mxviz::render {

Curve Trunks::unpainted_part(Curve shaft) {
  size_t first_fresh = shaft.size() - 1;
  for (size_t start = 0; start + 3 < shaft.size(); start += 3) {
    const Point from = shaft[start];
    const Point to = shaft[start + 3];
    // Straight segments from one point are one line, however long each is.
    const Point turn = from.x == to.x || from.y == to.y ? from : to;
    const auto [painted, is_new] = painted_.try_emplace({from.x, from.y, turn.x, turn.y}, to);
    const auto reach = [&](Point end) { return std::abs(end.x - from.x) + std::abs(end.y - from.y); };
    if (!is_new && reach(to) <= reach(painted->second)) continue;
    if (!is_new && start < first_fresh) shaft[start] = shaft[start + 1] = shaft[start + 2] = painted->second;
    painted->second = to;
    first_fresh = std::min(first_fresh, start);
  }
  shaft.erase(shaft.begin(), shaft.begin() + static_cast<ptrdiff_t>(first_fresh));
  return shaft;
}

}  // namespace mxviz::render
