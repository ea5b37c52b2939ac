#include "picture/views/model_view.h"

#include <algorithm>
#include <deque>

#include "analysis/structure/fold.h"
#include "picture/views/block_labels.h"
#include "picture/views/graph_placer.h"
#include "picture/views/node_labels.h"
#include "picture/views/opening.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

// Draws the model, and then the bodies of its operators, each in a frame of its own.
class ModelPainter {
 public:
  explicit ModelPainter(const ModelView& view) : view_(view), boxes_left_(view.boxes.value_or(SIZE_MAX)) {}

  Scene paint(const Analysis& analysis) {
    jobs_.push_back({.subject = Subject(analysis), .boxes = boxes_left_});
    for (; !jobs_.empty(); jobs_.pop_front()) paint(jobs_.front());
    dim_unchanged_labels(scene_);
    return std::move(scene_);
  }

 private:
  struct Job {
    Subject subject;
    size_t boxes = 0;
    GroupId group = kNoGroup;
    BoxId owner = kNoBox;  // of a body
  };

  void paint(const Job& job) {
    const size_t first_box = scene_.boxes.size();
    const bool is_model = job.owner == kNoBox;
    const bool folds = unfolded_size(job.subject) > job.boxes;
    GraphPlacer placer(job.subject, scene_,
                       {.group = job.group, .show_weights = view_.show_weights, .stacks_ends = folds});
    std::vector<structure::BlockId> opened;
    if (folds || !view_.opened.empty()) {
      const structure::BlockTree tree(job.subject.graph());
      opened = blocks_to_open(job.subject, tree, view_.opened, is_model);
      if (folds) place_folded(job, tree, opened, placer);
    }
    if (!folds) place_unfolded(job, placer);
    placer.connect();
    if (is_model) boxes_left_ -= std::min(boxes_left_, scene_.boxes.size());
    if (!is_model) tie_to_owner(job.owner, first_box);
    std::ranges::sort(opened);
    plan_bodies(job, placer, opened);
  }

  void place_unfolded(const Job& job, GraphPlacer& placer) const {
    for (NodeId id = 0; id < job.subject.graph().size(); ++id) {
      if (job.subject.graph()[id].is_variable()) continue;
      Box box = operator_box(job.subject, id, {}, !view_.show_weights);
      box.group = job.group;
      placer.place(std::move(box), {&id, 1});
    }
  }

  void place_folded(const Job& job, const structure::BlockTree& tree, const std::vector<structure::BlockId>& opened,
                    GraphPlacer& placer) {
    const size_t boxes = job.boxes - std::min(end_count(job.subject), job.boxes / 3);
    const structure::Fold fold = structure::fold(tree, {.boxes = boxes, .opened = opened});
    const Graph& graph = job.subject.graph();
    const std::string_view model_scope = job.owner == kNoBox ? scope_inside(graph, tree, tree.root(), "") : "";
    remark_on_prefix(scene_, model_scope);

    const auto first_group = static_cast<GroupId>(scene_.groups.size());
    std::vector<std::string_view> scopes;  // by frame
    const auto scope_in = [&](uint32_t frame) { return frame == structure::kNoFrame ? model_scope : scopes[frame]; };
    const auto group_of = [&](uint32_t frame) {
      return frame == structure::kNoFrame ? job.group : first_group + frame;
    };
    for (const structure::Frame& frame : fold.frames) {
      scene_.groups.push_back(frame_group(job.subject, tree, frame, scope_in(frame.parent)));
      scene_.groups.back().parent = group_of(frame.parent);
      scopes.push_back(scope_inside(graph, tree, frame.block, scope_in(frame.parent)));
    }
    for (const structure::Part& part : fold.parts) {
      Box box = part_box(job.subject, tree, part, scope_in(part.frame), !view_.show_weights);
      box.group = group_of(part.frame);
      placer.place(std::move(box), tree.nodes(part.first, part.last));
    }
  }

  // A dashed line leads from the operator to the first input of its body.
  void tie_to_owner(BoxId owner, size_t first_box) {
    const auto boxes = std::span(scene_.boxes).subspan(first_box);
    if (boxes.empty()) return;
    const auto input = std::ranges::find(boxes, Box::Kind::input, &Box::kind);
    const size_t target = first_box + (input == boxes.end() ? 0 : input - boxes.begin());
    scene_.edges.push_back({.from = owner,
                            .to = static_cast<BoxId>(target),
                            .output = UINT32_MAX,
                            .name = scene_.boxes[owner].name,
                            .dashed = true});
  }

  // Bodies open together if there is room for all. Otherwise those of loops and conditions share what room there is.
  void plan_bodies(const Job& job, const GraphPlacer& placer, const std::vector<structure::BlockId>& opened) {
    constexpr size_t kLeastRoom = 12;
    const Graph& graph = job.subject.graph();
    std::vector<std::pair<NodeId, size_t>> bodies;
    size_t needed = 0;
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (size_t index = 0; index < graph[id].subgraphs.size(); ++index) {
        if (scene_.boxes[placer.box_of(id)].kind != Box::Kind::op) break;
        bodies.emplace_back(id, index);
        needed += unfolded_size(job.subject.body(id, index));
      }
    }
    const bool all_fit = needed <= boxes_left_;
    const size_t share = bodies.empty() ? 0 : boxes_left_ / bodies.size();
    for (const auto& [id, index] : bodies) {
      const bool is_asked_for = std::ranges::binary_search(opened, id) || job.subject.has_error(id);
      if (!all_fit && !is_asked_for && (graph[id].family != Family::control || share < kLeastRoom)) continue;
      const BoxId owner = placer.box_of(id);
      scene_.groups.push_back({.title = graph[id].subgraphs[index].name,
                               .detail = "of " + scene_.boxes[owner].name,
                               .tooltip = graph[id].name,
                               .parent = scene_.boxes[owner].group});
      Job body{.subject = job.subject.body(id, index),
               .boxes = all_fit || is_asked_for ? view_.boxes.value_or(SIZE_MAX) : share,
               .group = static_cast<GroupId>(scene_.groups.size() - 1),
               .owner = owner};
      boxes_left_ -= std::min({boxes_left_, body.boxes, unfolded_size(body.subject)});
      jobs_.push_back(std::move(body));
    }
  }

  const ModelView& view_;
  size_t boxes_left_;
  std::deque<Job> jobs_;
  Scene scene_;
};

// Marks what is up to `depth` steps from `centre`, where `next` gives the nodes one step on.
template <typename Next>
void mark_within(NodeId centre, size_t depth, Next next, std::vector<bool>& near) {
  std::vector<NodeId> ring{centre};
  for (size_t step = 0; step < depth && !ring.empty(); ++step) {
    std::vector<NodeId> further;
    for (const NodeId id : ring) {
      for (const NodeId other : next(id)) {
        if (other == kNoNode || near[other]) continue;
        near[other] = true;
        further.push_back(other);
      }
    }
    ring = std::move(further);
  }
}

std::vector<bool> neighbourhood(const Graph& graph, NodeId centre, size_t depth) {
  std::vector<bool> near(graph.size());
  near[centre] = true;
  const auto nodes_of = [](const auto& links) {
    std::vector<NodeId> nodes;
    nodes.reserve(links.size());
    for (const auto& link : links) nodes.push_back(link.node);
    return nodes;
  };
  mark_within(centre, depth, [&](NodeId id) { return nodes_of(graph[id].inputs); }, near);
  mark_within(centre, depth, [&](NodeId id) { return nodes_of(graph.uses(id)); }, near);
  return near;
}

}  // namespace

Scene model_scene(const Analysis& analysis, const ModelView& view) { return ModelPainter(view).paint(analysis); }

Scene neighbourhood_scene(const Analysis& analysis, NodeId centre, size_t depth, bool show_weights) {
  const Subject subject(analysis);
  show_weights = show_weights || subject.is_weight(centre);
  Scene scene;
  GraphPlacer placer(subject, scene, {.show_weights = show_weights, .is_excerpt = true});
  const std::vector<bool> near = neighbourhood(analysis.graph, centre, depth);
  for (NodeId id = 0; id < analysis.graph.size(); ++id) {
    const bool is_variable = analysis.graph[id].is_variable();
    if (!near[id] || (is_variable && id != centre)) continue;
    Box box = is_variable ? variable_box(subject, id) : operator_box(subject, id, {}, !show_weights);
    if (id == centre && box.mark == Mark::none) box.mark = Mark::focus;
    placer.place(std::move(box), {&id, 1});
  }
  placer.connect();
  dim_unchanged_labels(scene);
  return scene;
}

}  // namespace mxviz::views
