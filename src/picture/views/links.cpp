#include "picture/views/links.h"

#include <algorithm>

#include "picture/views/node_labels.h"

namespace mxviz::views {
namespace {

constexpr size_t kMostSeparateTensors = 2;  // a recurrent cell has two states

void sort_without_repeats(std::vector<TensorRef>& tensors) {
  std::ranges::sort(tensors);
  const auto repeats = std::ranges::unique(tensors);
  tensors.erase(repeats.begin(), repeats.end());
}

}  // namespace

void Links::add(BoxId from, BoxId to, TensorRef tensor) {
  if (from == to) return;
  const auto [entry, is_new] = index_of_.emplace(std::pair(from, to), links_.size());
  if (is_new) links_.push_back({.from = from, .to = to});
  links_[entry->second].tensors.push_back(tensor);
}

void Links::draw(const Subject& subject, Scene& scene) {
  // Edges with the same `output` leave their box as one line, so each bundle gets a number that no tensor has.
  size_t next_bundle = subject.graph().tensor_count();

  for (Link& link : links_) {
    sort_without_repeats(link.tensors);
    const Box& from = scene.boxes[link.from];
    const Box& to = scene.boxes[link.to];
    const auto add_edge = [&](Edge edge, size_t output) {
      edge.from = link.from;
      edge.to = link.to;
      edge.output = static_cast<uint32_t>(output);
      edge.dashed = from.kind == Box::Kind::absent || to.kind == Box::Kind::absent;
      scene.edges.push_back(std::move(edge));
    };

    const bool touches_block = stands_for_many(from) || stands_for_many(to);
    if (touches_block && link.tensors.size() > kMostSeparateTensors) {
      add_edge(bundle_edge(subject, link.tensors), next_bundle);
      ++next_bundle;
    } else {
      for (const TensorRef tensor : link.tensors) {
        add_edge(tensor_edge(subject, tensor), subject.graph().tensor_index(tensor));
      }
    }
  }
}

}  // namespace mxviz::views
