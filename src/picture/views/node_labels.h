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

// Makes a label faint when it has the same text as the first label that enters its box. That says only that the text
// is no news, and not that the tensors are alike: both may be "?".
void dim_unchanged_labels(Scene& scene);

// Text for people. Nothing may be concluded from it.
std::string title_of(const Node& node);                                    // "PReLU"
std::string detail_of(const Node& node);                                   // "3×3 /2, 64"
std::string tensor_label(const TensorFacts& facts);                        // "1×64×56×56 float16"
std::vector<std::string> weight_lines(const Subject& subject, NodeId id);  // "weight 96×3×11×11, bias 96"

Mark mark_of(const Finding* fault);

}  // namespace mxviz::views
