// What the box of a closed block says, and the frame of an open one.
// `scope` is always the prefix of names that the picture already shows around it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/structure/fold.h"
#include "picture/scene/scene.h"
#include "picture/views/subject.h"

namespace mxviz::views {

// The operators that the box of a part stands for: all of them, but for hidden ones at the ends of a layer or of glue.
std::vector<NodeId> drawn_nodes(const Subject& subject, const structure::BlockTree& tree, const structure::Part& part);

// A part that is one operator gets operator_box().
Box part_box(const Subject& subject, const structure::BlockTree& tree, const structure::Part& part,
             std::string_view scope = {}, bool with_weights = true);

// Whether part_box() has operators for a title, as in "Convolution + ReLU", and not a word for the whole block.
bool is_titled_by_operators(const Subject& subject, const structure::BlockTree& tree, const structure::Part& part);

Group frame_group(const Subject& subject, const structure::BlockTree& tree, const structure::Frame& frame,
                  std::string_view scope = {});

// For operators that are no block of a tree: a box, and the lines that say what is in it.
Box operators_box(const Subject& subject, std::span<const NodeId> nodes, std::string_view scope);
std::vector<std::string> contents_of(const Subject& subject, std::span<const NodeId> nodes);

double parameter_count(const Subject& subject, std::span<const NodeId> nodes);  // each weight once; NaN when unknown
std::string rounded_count(double count);                                        // "950", "4.3K", "25.6M"

}  // namespace mxviz::views
