// Takes out of a scene what a figure in a paper would not show. Each operator stays in exactly one box, and two boxes
// stay joined exactly if a tensor passes between them.
#pragma once

#include <vector>

#include "base/graph/graph.h"
#include "picture/scene/scene.h"

namespace mxviz::poster {

// Whether the operator only passes its input on in another form, as Reshape and Dropout do, or makes a constant.
bool is_background(const Node& node);

// By node: whether it is learned. In a model without layers, every node counts.
std::vector<bool> main_line(const Graph& graph);

// A box that only reshapes or masks one tensor, or prepares an input, a weight or a detection, joins the box that reads
// it, if there is only one. If only outputs read it, it joins the one box that feeds it. Boxes with operators must be
// in a data-flow order. Box::nodes keeps its first node. Returns whether any did.
bool absorb_background(const Graph& graph, const std::vector<bool>& is_main, Scene& scene);

// Where inputs or outputs are many, those with the same neighbours become one stack.
void stack_ends(Scene& scene);

// Each box goes into its host, which must be its own host. The caller must not close a cycle.
void merge_boxes(Scene& scene, const std::vector<BoxId>& hosts);
std::vector<BoxId> all_boxes(const Scene& scene);  // as hosts, these merge nothing

// Leaves one edge for each pair of boxes, with all their tensors.
void merge_parallel_edges(Scene& scene);

}  // namespace mxviz::poster
