#include "picture/views/side_by_side.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/rewrite/rewrite.h"
#include "picture/views/block_labels.h"
#include "picture/views/node_labels.h"
#include "picture/views/opening.h"
#include "picture/views/short_names.h"
#include "picture/views/side_by_side_panel.h"
#include "picture/views/side_by_side_rows.h"

namespace mxviz::views {
namespace {

constexpr size_t kMostOpenRepeats = 4;  // of one fault; the rest stay marked in their blocks
constexpr size_t kMostRemarks = 12;
constexpr size_t kLargestOpenRow = 30;
constexpr size_t kLargestOpenMatch = 8;  // in a model that is not folded

Subject without_findings(const Analysis& analysis) { return {analysis.graph, analysis.facts, analysis.roles, {}}; }

// Folders are left out of the files' names, unless nothing else tells them apart.
std::vector<Panel> panels_for(const Graphs& graphs, const SideBySideView& view) {
  const auto file_of = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  const auto panel = [&](const Graph* graph, const std::string& path) {
    return Panel{graph->dialect() == Dialect::onnx ? "ONNX" : "MXNet",
                 file_of(view.name) == file_of(view.other_name) ? path : file_of(path)};
  };
  return {panel(graphs[0], view.name), panel(graphs[1], view.other_name)};
}

// One line for each number.
std::vector<Remark> remarks_on(const diff::Result& result) {
  std::map<size_t, std::pair<const diff::Difference*, size_t>> numbered;
  for (const diff::Difference& difference : result.findings) {
    if (difference.number > 0) ++numbered.try_emplace(difference.number, &difference, 0).first->second.second;
  }
  std::vector<Remark> remarks;
  for (const auto& [number, entry] : numbered) {
    if (remarks.size() == kMostRemarks) {
      remarks.push_back({fmt::format("and {} more", numbered.size() - kMostRemarks)});
      break;
    }
    const auto [first, count] = entry;
    remarks.push_back({count == 1 ? first->message : fmt::format("{} (and {} more like it)", first->message, count - 1),
                       mark_of(first), std::to_string(number)});
  }
  return remarks;
}

// Where the two sides of a difference each give one tensor, and those differ in shape or dtype.
void mark_unlike_labels(Scene& scene) {
  std::map<uint32_t, std::array<std::vector<Edge*>, 2>> leaving;  // by pair and panel
  std::map<uint32_t, Mark> marks;
  for (const Box& box : scene.boxes) {
    if (box.seat.pair && stands_out(box.mark)) marks[*box.seat.pair] = std::max(marks[*box.seat.pair], box.mark);
  }
  for (Edge& edge : scene.edges) {
    const Seat& from = scene.boxes[edge.from].seat;
    if (!from.pair || !marks.contains(*from.pair) || from.pair == scene.boxes[edge.to].seat.pair) continue;
    leaving[*from.pair].at(from.panel).push_back(&edge);
  }
  const auto is_one_known_tensor = [](const std::vector<Edge*>& edges) {
    return !edges.empty() && edges.front()->label.find('?') == std::string::npos &&
           std::ranges::all_of(edges, [&](const Edge* edge) { return edge->output == edges.front()->output; });
  };
  for (const auto& [pair, sides] : leaving) {
    if (!std::ranges::all_of(sides, is_one_known_tensor) || sides[0].front()->label == sides[1].front()->label)
      continue;
    for (const auto& edges : sides) {
      for (Edge* edge : edges) edge->mark = marks[pair];
    }
  }
}

class SideBySide {
 public:
  SideBySide(const Analysis& model, const Analysis& other, const diff::Result& result, const SideBySideView& view)
      : subjects_{without_findings(model), without_findings(other)},
        blames_{Blame(subjects_[0], result, 0), Blame(subjects_[1], result, 1)},
        graphs_{&model.graph, &other.graph},
        result_(result),
        view_(view),
        tree_(model.graph),
        folds_(view.boxes && std::max(operator_count(model.graph), operator_count(other.graph)) > *view.boxes) {}

  Scene paint(bool greys_matches) {
    const std::vector<structure::BlockId> opened = opened_blocks();
    std::optional<structure::Fold> fold;
    if (folds_) fold = structure::fold(tree_, {.boxes = *view_.boxes, .opened = opened});
    rows_ = matched_rows(graphs_, result_.matches, tree_, fold ? &*fold : nullptr);
    scene_.panels = panels_for(graphs_, view_);
    scene_.remarks = remarks_on(result_);
    if (folds_) scope_ = shared_prefix();
    remark_on_prefix(scene_, scope_);
    scene_.legend = !greys_matches;

    for (const uint8_t side : {0, 1}) paint_panel(side, greys_matches);
    dim_unchanged_labels(scene_);
    mark_unlike_labels(scene_);
    return std::move(scene_);
  }

 private:
  // The first model's, unless that would confuse two names in either.
  std::string_view shared_prefix() const {
    const std::string_view scope = scope_inside(*graphs_[0], tree_, tree_.root(), "");
    std::vector<NodeId> others(graphs_[1]->size());
    std::iota(others.begin(), others.end(), 0);
    std::erase_if(others, [&](NodeId id) { return (*graphs_[1])[id].is_variable(); });
    return stay_distinct(*graphs_[1], others, scope) ? scope : "";
  }

  // What only the second model has is shown by opening the counterparts of its neighbours.
  std::vector<structure::BlockId> opened_blocks() const {
    std::vector<structure::BlockId> opened;
    for (const std::string& name : view_.opened) {
      const std::vector<structure::BlockId> found = blocks_named(*graphs_[0], tree_, name);
      if (found.empty()) refuse_block_name(*graphs_[0], tree_, name);
      opened.insert(opened.end(), found.begin(), found.end());
    }
    std::vector<const diff::Match*> match_of(graphs_[1]->size());
    for (const diff::Match& match : result_.matches) {
      for (const NodeId id : match.other_nodes) match_of[id] = &match;
    }
    const auto open = [&](std::span<const NodeId> nodes) {
      std::ranges::copy_if(nodes.first(std::min(nodes.size(), kLargestOpenRow)), std::back_inserter(opened),
                           [&](NodeId id) { return !(*graphs_[0])[id].is_variable(); });
    };
    const auto open_counterpart = [&](NodeId id) {
      if (id != kNoNode && match_of[id] != nullptr) open(match_of[id]->nodes);
    };
    std::map<size_t, size_t> repeats;
    for (const diff::Difference& difference : result_.findings) {
      if (difference.number == 0 || difference.number > kMostRemarks || ++repeats[difference.number] > kMostOpenRepeats)
        continue;
      open(blames_[0].nodes_of(difference));
      for (const NodeId id : blames_[1].nodes_of(difference)) {
        open_counterpart(id);
        if (match_of[id] != nullptr && !match_of[id]->nodes.empty()) continue;
        for (const TensorRef input : (*graphs_[1])[id].inputs) open_counterpart(input.node);
      }
    }
    return opened;
  }

  // The second model's blocks go by the names of the first's, unless those are the names of its operators.
  Box closed_box(const MatchedRow& row, uint8_t side) const {
    Box box = stretch_box(subjects_.at(side), row.nodes.at(side), scope_);
    if (!row.part || row.nodes[0].size() == 1) return box;
    Box first = part_box(subjects_[0], tree_, *row.part, scope_);
    if (side == 0) return first;
    if (first.count == 1 && tree_[row.part->first].kind == structure::Block::Kind::layer) return box;
    const auto is_in_title = [&](NodeId id) { return first.title.starts_with(title_of((*graphs_[0])[id])); };
    box.title = std::ranges::any_of(row.nodes[0], is_in_title) ? "block" : first.title;
    box.name = first.name;
    box.detail.clear();
    box.count = first.count;
    box.notes = contents_of(subjects_[1], row.nodes[1]);
    if (box.count > 1) box.notes.front().insert(0, "in all ");
    return box;
  }

  void paint_panel(uint8_t side, bool greys_matches) {
    PanelPainter panel(subjects_.at(side), blames_.at(side), scene_, {side, scope_, greys_matches, view_.show_weights});
    for (uint32_t index = 0; index < rows_.size(); ++index) {
      const MatchedRow& row = rows_[index];
      const std::vector<NodeId>& nodes = row.nodes.at(side);
      const bool is_marked = blames_[0].mentions(row.nodes[0]) || blames_[1].mentions(row.nodes[1]);
      const size_t most_open = is_marked ? kLargestOpenRow : kLargestOpenMatch;
      const bool is_open = !view_.boxes || (!row.is_folded && (is_marked || !folds_) && nodes.size() <= most_open);
      if (nodes.empty()) {
        panel.place_missing(is_marked ? "no counterpart" : "not needed", index);
      } else if (is_open || nodes.size() == 1 || (*graphs_.at(side))[nodes.front()].is_variable()) {
        panel.place_open(nodes, index);
      } else {
        panel.place_closed(closed_box(row, side), nodes, index);
      }
    }
    panel.finish(static_cast<uint32_t>(rows_.size()));
  }

  std::array<Subject, 2> subjects_;
  std::array<Blame, 2> blames_;
  Graphs graphs_;
  const diff::Result& result_;
  const SideBySideView& view_;
  structure::BlockTree tree_;
  bool folds_;
  std::vector<MatchedRow> rows_;
  std::string_view scope_;  // the prefix that names are shown without
  Scene scene_;
};

std::string headline_of(const diff::Result& result) {
  if (result.verdict == diff::Verdict::different) return "The models differ";
  if (result.verdict == diff::Verdict::undecided) return "No difference found, but not all is proven";
  return result.weights_compared ? "The models are equivalent"
                                 : "The models are equivalent in structure; weights were not compared";
}

}  // namespace

Scene comparison_scene(const diff::Comparison& comparison, const SideBySideView& view) {
  const diff::Result& result = comparison.result;
  Scene scene =
      SideBySide(comparison.model, comparison.other, result, view).paint(result.verdict != diff::Verdict::equivalent);
  scene.title = headline_of(result);
  return scene;
}

Scene export_scene(const Analysis& model, const Analysis& lowered, const SideBySideView& view) {
  diff::Result result{.matches = matches_by_origin(model.graph, lowered.graph, model.roles)};
  std::map<NodeId, NodeId> gap_for;
  for (NodeId id = 0; id < lowered.graph.size(); ++id) {
    const Node& node = lowered.graph[id];
    if (node.op == kGapOp && !node.origins.empty()) gap_for[node.origins.front()] = id;
  }
  size_t number = 0;
  for (const Finding& finding : lowered.findings) {
    if (finding.severity != Severity::error) continue;
    ++number;
    for (const NodeId id : finding.node_ids) {
      diff::Difference& blocker =
          result.findings.emplace_back(diff::Difference{{.message = finding.message, .node_ids = {id}}});
      blocker.number = number;
      if (const auto gap = gap_for.find(id); gap != gap_for.end()) blocker.other_node_ids = {gap->second};
    }
  }
  return SideBySide(model, lowered, result, view).paint(false);
}

}  // namespace mxviz::views
