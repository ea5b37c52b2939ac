#include "picture/viewer/content.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "picture/viewer/counterparts.h"
#include "picture/views/links.h"

namespace mxviz::viewer {
namespace {

using SceneMaker = std::function<Scene(const views::SideBySideView&)>;

void add_findings(const Analysis& analysis, Content& content) {
  for (const Finding& finding : analysis.findings) {
    if (finding.severity != Severity::note) content.findings.push_back({finding});
  }
}

// Of the inputs whose sizes are all numbers.
std::vector<std::string> input_shapes(const Analysis& analysis) {
  std::vector<std::string> shapes;
  for (NodeId id = 0; id < analysis.graph.size(); ++id) {
    if (analysis.roles[id] != Role::input) continue;
    const std::optional<Ints> sizes = analysis.facts[{id}].shape.numbers();
    if (!sizes || sizes->empty()) continue;
    shapes.push_back(fmt::format("{}={}", analysis.graph[id].name, fmt::join(*sizes, ",")));
  }
  return shapes;
}

Content pair_content(const Analysis& model, const Analysis& other, const diff::Result& result,
                     views::SideBySideView view, const SceneMaker& make_scene) {
  Content content{.findings = result.findings};
  views::Levels& all = content.levels;
  all.subjects.emplace_back(model);
  all.subjects.emplace_back(other);
  content.matches = counterparts(all.subjects[0], all.subjects[1], result.matches);

  all.levels.push_back({.scene = make_scene(view)});
  const bool has_blocks = std::ranges::any_of(all.levels.front().scene.boxes, views::stands_for_many);
  if (has_blocks) {
    view.boxes.reset();
    content.unfolded_level = all.levels.size();
    all.levels.push_back({.scene = make_scene(view)});
  }
  return content;
}

}  // namespace

Content model_content(const Analysis& analysis, const views::ModelView& view) {
  Content content{.levels = views::model_levels(analysis, view)};
  add_findings(analysis, content);
  return content;
}

Content scene_content(const Analysis& analysis, Scene scene) {
  Content content;
  content.levels.subjects.emplace_back(analysis);
  content.levels.levels.push_back({.scene = std::move(scene)});
  add_findings(analysis, content);
  return content;
}

Content comparison_content(const diff::Comparison& comparison, const views::SideBySideView& view) {
  const auto make_scene = [&](const views::SideBySideView& how) { return views::comparison_scene(comparison, how); };
  Content content = pair_content(comparison.model, comparison.other, comparison.result, view, make_scene);
  content.compared_shapes = input_shapes(comparison.model);
  return content;
}

Content export_content(const Analysis& model, const Analysis& lowered, const views::SideBySideView& view) {
  const auto make_scene = [&](const views::SideBySideView& how) { return views::export_scene(model, lowered, how); };
  Content content = pair_content(model, lowered, views::export_result(model, lowered), view, make_scene);
  add_findings(model, content);
  return content;
}

}  // namespace mxviz::viewer
