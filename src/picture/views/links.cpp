#include "picture/views/links.h"

#include <algorithm>

#include "picture/views/node_labels.h"

namespace mxviz::views {

void Links::add(BoxId from, BoxId to, TensorRef tensor) {
  if (from == to) return;
  const auto [entry, is_new] = index_of_.emplace(std::pair(from, to), links_.size());
  if (is_new) links_.push_back({.from = from, .to = to});
  links_[entry->second].tensors.push_back(tensor);
}

void Links::draw(const Subject& subject, Scene& scene) {
  constexpr size_t kMostSeparateTensors = 2;  // a recurrent cell has two states
  size_t next_bundle = subject.graph().tensor_count();
  for (Link& link : links_) {
    std::vector<TensorRef>& tensors = link.tensors;
    std::ranges::sort(tensors);
    tensors.erase(std::ranges::unique(tensors).begin(), tensors.end());
    const Box& from = scene.boxes[link.from];
    const Box& to = scene.boxes[link.to];
    const auto add_edge = [&](Edge edge, size_t output) {
      edge.from = link.from;
      edge.to = link.to;
      edge.output = static_cast<uint32_t>(output);
      edge.dashed = from.kind == Box::Kind::absent || to.kind == Box::Kind::absent;
      scene.edges.push_back(std::move(edge));
    };
    if (tensors.size() > kMostSeparateTensors && (stands_for_many(from) || stands_for_many(to))) {
      add_edge(bundle_edge(subject, tensors), next_bundle++);
    } else {
      for (const TensorRef tensor : tensors)
        add_edge(tensor_edge(subject, tensor), subject.graph().tensor_index(tensor));
    }
  }
}

}  // namespace mxviz::views
