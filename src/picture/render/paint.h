// Paints the figures of a laid-out graph, each in its turn.
#pragma once

#include <vector>

#include "picture/render/canvas.h"
#include "picture/render/figures.h"

namespace mxviz::render {

void paint_graph(Canvas& canvas, const Scene& scene, const Style& style, const Geometry& geometry);

// One for each difference of two models, in the order of painting.
std::vector<Stripe> stripes_of(const Scene& scene, const Geometry& geometry);

}  // namespace mxviz::render
