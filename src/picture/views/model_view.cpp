#include "picture/views/model_view.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "analysis/structure/fold.h"
#include "picture/views/block_labels.h"
#include "picture/views/graph_placer.h"
#include "picture/views/node_labels.h"
#include "picture/views/opening.h"
#include "picture/views/short_names.h"

namespace mxviz::views {
namespace {

using structure::BlockId;
using structure::BlockTree;

constexpr size_t kFewestBodyBoxes = 12;  // with less room, a body is not worth drawing

// In operators.
size_t longest_path(const Graph& graph) {
  std::vector<size_t> length_to(graph.size());
  size_t longest = 0;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].is_variable()) continue;
    for (const TensorRef input : graph[id].inputs) {
      if (input.present()) length_to[id] = std::max(length_to[id], length_to[input.node]);
    }
    ++length_to[id];
    longest = std::max(longest, length_to[id]);
  }
  return longest;
}

// Adds the model to a scene, and then the bodies of its operators, each in a frame of its own.
class ModelSceneBuilder {
 public:
  explicit ModelSceneBuilder(const ModelView& view) : view_(view), boxes_left_(full_budget()) {}

  Scene build(const Analysis& analysis) && {
    Subject model(analysis);
    hide_operators(model, view_.finishing.hidden);
    jobs_.push_back({.subject = std::move(model), .boxes = full_budget()});
    while (!jobs_.empty()) {
      add_graph(jobs_.front());
      jobs_.pop_front();
    }
    remark_on_hidden(scene_, view_.finishing.hidden);
    dim_unchanged_labels(scene_);
    return std::move(scene_);
  }

 private:
  // A graph that is still to be added.
  struct Job {
    Subject subject;
    size_t boxes = 0;  // it is folded to about so many
    GroupId group = kNoGroup;
    BoxId owner = kNoBox;  // the operator whose body it is

    bool is_model() const { return owner == kNoBox; }
  };

  // What lies directly in one frame goes into `group`, and its names leave out `scope`.
  struct Surroundings {
    GroupId group;
    std::string_view scope;
  };

  struct Body {
    NodeId owner;
    size_t index;  // among the owner's subgraphs
  };

  size_t full_budget() const { return view_.boxes.value_or(SIZE_MAX); }
  void spend(size_t boxes) { boxes_left_ -= std::min(boxes_left_, boxes); }
  GroupId next_group() const { return static_cast<GroupId>(scene_.groups.size()); }

  // A small model is worth twice the rows, to be seen whole.
  bool fits_unfolded(const Job& job) const {
    if (unfolded_size(job.subject) > job.boxes) return false;
    return !view_.rows || !job.is_model() || longest_path(job.subject.graph()) <= 2 * *view_.rows;
  }

  structure::FoldOptions fold_options(const Job& job, const std::vector<BlockId>& opened) const {
    if (fits_unfolded(job)) return {.boxes = SIZE_MAX, .opened = opened};
    const size_t boxes_for_ends = std::min(end_count(job.subject), job.boxes / 3);
    return {.boxes = job.boxes - boxes_for_ends, .opened = opened, .rows = view_.rows};
  }

  void add_graph(const Job& job) {
    const size_t first_box = scene_.boxes.size();
    const bool folds = !fits_unfolded(job);
    const bool has_blocks = folds || (job.is_model() && view_.finishing.needs_blocks());
    GraphPlacer placer(job.subject, scene_,
                       {.group = job.group, .show_weights = view_.show_weights, .stacks_ends = folds});

    // Names are looked up in an unfolded graph too, as they may be wrong or mean a body.
    std::vector<BlockId> opened;
    if (has_blocks || !view_.opened.empty()) {
      const BlockTree tree(job.subject.graph());
      opened = blocks_to_open(job.subject, tree, view_.opened, /*must_exist=*/job.is_model());
      if (has_blocks) place_folded(job, tree, opened, placer);
    }
    if (!has_blocks) place_unfolded(job, placer);
    placer.connect();

    if (job.is_model()) {
      spend(scene_.boxes.size());
    } else {
      tie_to_owner(job.owner, first_box);
    }
    std::ranges::sort(opened);
    plan_bodies(job.subject, placer, opened, folds);
  }

  void place_unfolded(const Job& job, GraphPlacer& placer) const {
    const Graph& graph = job.subject.graph();
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].is_variable()) continue;
      Box box = operator_box(job.subject, id, {}, !view_.show_weights);
      box.group = job.group;
      placer.place(std::move(box), {&id, 1});
    }
  }

  void place_folded(const Job& job, const BlockTree& tree, const std::vector<BlockId>& opened, GraphPlacer& placer) {
    const Graph& graph = job.subject.graph();
    const FinishedBlocks finished =
        job.is_model() ? FinishedBlocks(job.subject, tree, view_.finishing, view_.opened) : FinishedBlocks();
    structure::FoldOptions options = fold_options(job, opened);
    finished.apply(tree, options);
    const structure::Fold fold = structure::fold(tree, options);

    const std::string_view model_scope = job.is_model() ? scope_inside(graph, tree, tree.root(), "") : "";
    remark_on_prefix(scene_, model_scope);

    const Surroundings outside_frames{.group = job.group, .scope = model_scope};
    std::vector<Surroundings> in_frame;
    const auto surroundings_in = [&](uint32_t frame) {
      return frame == structure::kNoFrame ? outside_frames : in_frame[frame];
    };

    for (const structure::Frame& frame : fold.frames) {
      const Surroundings around = surroundings_in(frame.parent);
      in_frame.push_back({.group = next_group(), .scope = scope_inside(graph, tree, frame.block, around.scope)});
      Group group = frame_group(job.subject, tree, frame, around.scope);
      finished.label(frame.block, group);
      group.parent = around.group;
      scene_.groups.push_back(std::move(group));
    }

    for (const structure::Part& part : fold.parts) {
      const Surroundings around = surroundings_in(part.frame);
      Box box = part_box(job.subject, tree, part, around.scope, !view_.show_weights);
      finished.label(part, box);
      box.group = around.group;
      placer.place(std::move(box), drawn_nodes(job.subject, tree, part));
    }
  }

  // A dashed line leads from the operator to the first input of its body, whose boxes start at `first_box`.
  void tie_to_owner(BoxId owner, size_t first_box) {
    const auto boxes = std::span(scene_.boxes).subspan(first_box);
    if (boxes.empty()) return;

    const auto input = std::ranges::find(boxes, Box::Kind::input, &Box::kind);
    const size_t offset = input == boxes.end() ? 0 : input - boxes.begin();
    scene_.edges.push_back({.from = owner,
                            .to = static_cast<BoxId>(first_box + offset),
                            .output = UINT32_MAX,  // it shares its line with no tensor
                            .name = scene_.boxes[owner].name,
                            .dashed = true});
  }

  // Those of the operators that have a box to themselves.
  std::vector<Body> bodies_in_sight(const Graph& graph, const GraphPlacer& placer) const {
    std::vector<Body> bodies;
    for (NodeId id = 0; id < graph.size(); ++id) {
      const size_t count = graph[id].subgraphs.size();
      if (count == 0 || placer.box_of(id) == kNoBox || scene_.boxes[placer.box_of(id)].kind != Box::Kind::op) continue;
      for (size_t index = 0; index < count; ++index) bodies.push_back({.owner = id, .index = index});
    }
    return bodies;
  }

  // Bodies open together if there is room for all. Otherwise those of loops and conditions share what room there is.
  // `opened` ascends.
  void plan_bodies(const Subject& subject, const GraphPlacer& placer, const std::vector<BlockId>& opened,
                   bool is_folded) {
    const std::vector<Body> bodies = bodies_in_sight(subject.graph(), placer);
    if (bodies.empty()) return;

    size_t boxes_needed = 0;
    for (const Body& body : bodies) boxes_needed += unfolded_size(subject.body(body.owner, body.index));
    const bool all_fit = boxes_needed <= boxes_left_;
    const size_t share = boxes_left_ / bodies.size();

    for (const Body& body : bodies) {
      const bool is_asked_for = std::ranges::binary_search(opened, body.owner) || subject.has_error(body.owner);
      const bool is_control_flow = subject.graph()[body.owner].family == Family::control;
      const bool saves_rows = is_folded && view_.rows && !is_control_flow;  // the title says what is fused
      if ((all_fit && !saves_rows) || is_asked_for) {
        plan_body(subject, body, placer.box_of(body.owner), full_budget());
      } else if (is_control_flow && share >= kFewestBodyBoxes) {
        plan_body(subject, body, placer.box_of(body.owner), share);
      }
    }
  }

  void plan_body(const Subject& subject, const Body& body, BoxId owner_box, size_t boxes) {
    Job job{.subject = subject.body(body.owner, body.index), .boxes = boxes, .group = next_group(), .owner = owner_box};
    spend(std::min(boxes, unfolded_size(job.subject)));
    jobs_.push_back(std::move(job));

    const Node& owner = subject.graph()[body.owner];
    scene_.groups.push_back({.title = owner.subgraphs[body.index].name,
                             .detail = "of " + scene_.boxes[owner_box].name,
                             .tooltip = owner.name,
                             .parent = scene_.boxes[owner_box].group});
  }

  const ModelView& view_;
  size_t boxes_left_;     // for bodies
  std::deque<Job> jobs_;  // references stay valid while it grows
  Scene scene_;
};

}  // namespace

Scene model_scene(const Analysis& analysis, const ModelView& view) { return ModelSceneBuilder(view).build(analysis); }

}  // namespace mxviz::views
