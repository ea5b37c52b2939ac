#pragma once

#include <array>
#include <map>

#include "picture/layout/geometry.h"

namespace mxviz::render {

// Edges that share a trunk would thicken it by painting it again and again.
class Trunks {
 public:
  // The curve from where it first leaves those given before: a single point if it never does.
  Curve unpainted_part(Curve shaft);

 private:
  std::map<std::array<double, 4>, Point> painted_;
};

}  // namespace mxviz::render
