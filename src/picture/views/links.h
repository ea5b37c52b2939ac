// The tensors that pass between the boxes of a scene, on their way to being edges.
#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

inline bool stands_for_many(const Box& box) { return box.kind == Box::Kind::block || box.count > 1; }

class Links {
 public:
  // A tensor that stays within one box is left out.
  void add(BoxId from, BoxId to, TensorRef tensor);

  // An edge for each tensor, but only one, a bundle, for the many that a block gives to a box or takes from it.
  void draw(const Subject& subject, Scene& scene);

 private:
  struct Link {
    BoxId from = 0;
    BoxId to = 0;
    std::vector<TensorRef> tensors;
  };

  std::vector<Link> links_;
  std::map<std::pair<BoxId, BoxId>, size_t> index_of_;
};

}  // namespace mxviz::views
