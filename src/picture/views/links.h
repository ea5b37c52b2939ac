#pragma once

#include <map>
#include <utility>
#include <vector>

#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

inline bool stands_for_many(const Box& box) { return box.kind == Box::Kind::block || box.count > 1; }

// The tensors that pass between boxes, on their way to being edges.
class Links {
 public:
  void add(BoxId from, BoxId to, TensorRef tensor);

  // An edge for each tensor, but only one for the many that a block gives to a box or takes from it.
  void draw(const Subject& subject, Scene& scene);

 private:
  struct Link {
    BoxId from, to;
    std::vector<TensorRef> tensors;
  };
  std::vector<Link> links_;
  std::map<std::pair<BoxId, BoxId>, size_t> index_of_;
};

}  // namespace mxviz::views
