// The edges of one tensor leave their box as one line, the trunk. Painting it once for each edge would thicken it.
#pragma once

#include <array>
#include <map>

#include "picture/layout/geometry.h"

namespace mxviz::render {

class Trunks {
 public:
  // The curve from where it first leaves those given before: a single point if it never does.
  Curve unpainted_part(Curve shaft);

 private:
  // How far the segments that were given reach. The key is a segment's start, and then its end if it bends or its start
  // again if it is straight. So the straight segments from one point are one line, however long each is.
  std::map<std::array<double, 4>, Point> painted_ends_;
};

}  // namespace mxviz::render
