// What the box of one node says, and the edge of one tensor.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// `scope` is the prefix that the picture already shows around the box.
Box operator_box(const Subject& subject, NodeId id, std::string_view scope = {}, bool with_weights = true);
Box variable_box(const Subject& subject, NodeId id);
Box output_box(const Subject& subject, size_t head);

// The caller sets `from` and `to`.
Edge tensor_edge(const Subject& subject, TensorRef tensor);
Edge bundle_edge(const Subject& subject, std::span<const TensorRef> tensors);  // one line for many

// Dims the labels that repeat the first one that enters their box.
void dim_unchanged_labels(Scene& scene);

std::string title_of(const Node& node);              // "PReLU"
std::string tensor_label(const TensorFacts& facts);  // "1×64×56×56 float16"
std::vector<std::string> weight_lines(const Subject& subject, NodeId id);
Mark mark_of(const Finding* fault);

}  // namespace mxviz::views
