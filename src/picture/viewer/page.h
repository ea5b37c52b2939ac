// One HTML file in which a model or a comparison can be explored. It works from disk and requests nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/result.h"
#include "picture/scene/style.h"
#include "picture/views/levels.h"
#include "picture/views/side_by_side.h"

namespace mxviz::viewer {

struct Content {
  views::Levels levels;
  // Where blocks have no levels of their own: the same picture with all of them open.
  std::optional<size_t> unfolded_level;
  std::vector<diff::Difference> findings;  // their nodes are of the first two subjects
  std::vector<diff::Match> matches;
  std::string verdict;
};

// Blocks open one by one. Throws Failure as views::model_scene() does.
Content model_content(const Analysis& analysis, const views::ModelView& view);

// A finished scene of one model, or of two side by side.
Content scene_content(const std::vector<const Analysis*>& models, Scene scene);

// What matches is folded as `view` says, and opens all at once. Throws Failure as views::comparison_scene() does.
Content comparison_content(const diff::Comparison& comparison, const views::SideBySideView& view);

struct PageOptions {
  std::string title;
  std::optional<Style> style;  // without one, light and dark follow the system
  std::string export_command;  // of the first model, ready for --head to be added; empty when it has none
};

std::string page_of(const Content& content, const PageOptions& options);

}  // namespace mxviz::viewer
