// A poster: a whole model, or two side by side, as a figure that fills one page. docs/layout.md has its steps.
#pragma once

#include <optional>
#include <string>

#include "picture/poster/pair_sketches.h"
#include "picture/poster/paper.h"
#include "picture/render/render.h"
#include "picture/views/model_view.h"

namespace mxviz::poster {

struct Request {
  Paper paper;
  Style style;  // its font size is not used
  PictureFormat format = PictureFormat::svg;
  std::string title;
};

// For the caption. What is not known is left out.
struct Totals {
  std::string name;
  std::optional<double> parameters;
  std::optional<double> macs;
};

// Both throw Failure when the figure does not fit the paper, or when the view names what is not in the model.
Picture model_poster(const Analysis& analysis, const views::ModelView& view, const Totals& totals,
                     const Request& request);
Picture pair_poster(const ModelPair& pair, const views::SideBySideView& view, const Request& request);

}  // namespace mxviz::poster
