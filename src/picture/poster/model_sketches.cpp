#include "picture/poster/model_sketches.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/structure/fold.h"
#include "analysis/structure/names.h"
#include "picture/layout/text.h"
#include "picture/poster/hiding.h"
#include "picture/poster/simplify.h"
#include "picture/views/block_labels.h"
#include "picture/views/block_names.h"
#include "picture/views/block_summary.h"
#include "picture/views/graph_placer.h"
#include "picture/views/idioms.h"
#include "picture/views/node_labels.h"
#include "picture/views/opening.h"
#include "picture/views/short_names.h"

namespace mxviz::poster {
namespace {

using structure::Block;
using structure::BlockId;
using structure::BlockTree;
using structure::Part;
using Folds = std::vector<std::vector<Part>>;

constexpr size_t kMostOutlineStrips = 6;
constexpr size_t kMostInsetStrips = 3;
constexpr size_t kUsualInsetParts = 14;  // blocks in an inset are opened up to so many
constexpr size_t kMostInsetBoxes = 30;
constexpr size_t kInsetsToTry = 5;      // of the blocks in one sketch
constexpr size_t kLargestSketch = 150;  // in boxes; no page has room for more
constexpr size_t kMostKindsTried = 40;
constexpr size_t kEnoughBoxes = 8;
constexpr size_t kLongSummaryBytes = 84;  // a small box wraps its lines
constexpr size_t kLongestNameAsTitle = 24;
constexpr double kBodyShows = 0.4;

// "with BatchNorm, ReLU", and not a count of parameters.
bool completes_title(const std::string& note) { return note.starts_with("with ") || note.starts_with("each "); }

// In an inset, a dashed box of an excerpt becomes "in" or "out".
void turn_surroundings_into_ends(Scene& scene) {
  for (Edge& edge : scene.edges) {
    edge.dashed = false;
    Box& from = scene.boxes[edge.from];
    Box& to = scene.boxes[edge.to];
    if (from.kind == Box::Kind::absent) from = {.kind = Box::Kind::input, .title = "in", .tooltip = from.tooltip};
    if (!to.has_header()) to = {.kind = Box::Kind::output, .title = "out", .tooltip = edge.name};
  }
}

class Sketcher {
 public:
  Sketcher(views::Subject subject, const Style& style)
      : subject_(std::move(subject)),
        graph_(subject_.graph()),
        style_(style),
        tree_(graph_),
        is_main_(main_line(graph_)),
        scope_(views::scope_inside(graph_, tree_, tree_.root(), "")),
        all_hidden_(std::max(1.0, hidden_if_unnamed(tree_[tree_.root()]))) {}

  Sketches run(const views::ModelView& view, size_t most_boxes) && {
    finished_ = views::FinishedBlocks(subject_, tree_, view.finishing, view.opened);
    wishes_.opened = views::blocks_to_open(subject_, tree_, view.opened, /*must_exist=*/true);
    finished_.apply(tree_, wishes_);
    closed_by_author_.insert(wishes_.closed.begin(), wishes_.closed.end());
    // An outline has no frames, so only a closed block can show its label.
    wishes_.closed.insert(wishes_.closed.end(), wishes_.shown.begin(), wishes_.shown.end());

    sketches_.fewest_boxes = std::min(kEnoughBoxes, (views::operator_count(graph_) + 2) / 3);
    for (const std::vector<Part>& parts : outline_folds(most_boxes)) add_outline(parts, /*absorbs=*/true);

    // A small model may have too few boxes even so. Then reshapes get boxes too, and more is opened.
    const auto has_enough = [&](const Sketch& outline) { return outline.chart.boxes.size() >= sketches_.fewest_boxes; };
    if (std::ranges::none_of(sketches_.outlines, has_enough)) {
      for (const size_t boxes : {kEnoughBoxes, 2 * kEnoughBoxes, most_boxes}) {
        add_outline(structure::fold(tree_, fold_options(boxes, /*with_examples=*/true)).parts, /*absorbs=*/false);
      }
    }
    return std::move(sketches_);
  }

 private:
  structure::FoldOptions fold_options(size_t boxes, bool with_examples) const {
    structure::FoldOptions options = wishes_;
    options.boxes = boxes;
    options.with_examples = with_examples;
    return options;
  }

  // From coarse to fine, each with more parts than the one before.
  Folds outline_folds(size_t most_boxes) const {
    structure::FoldOptions options = fold_options(1, /*with_examples=*/false);
    Folds folds{structure::fold(tree_, options).parts};
    while (options.boxes < most_boxes) {
      const structure::FoldOptions coarser = options;
      options.boxes = std::min(most_boxes, options.boxes * 5 / 4 + 5);
      std::vector<Part> parts = structure::fold(tree_, options).parts;
      if (parts.size() <= folds.back().size() || parts.size() > most_boxes) continue;

      const bool leaves_gap = parts.size() > 2 * folds.back().size();
      if (leaves_gap) add_finer_folds(coarser, parts.size() - 1, folds);
      folds.push_back(std::move(parts));
    }
    add_finer_folds(options, most_boxes, folds);
    return folds;
  }

  // Each opens the blocks that hide most in the last fold, which `options` gave.
  void add_finer_folds(structure::FoldOptions options, size_t most_parts, Folds& folds) const {
    constexpr int kMostRounds = 4;
    for (int round = 0; round < kMostRounds; ++round) {
      const std::vector<BlockId> largest = blocks_to_open_next(tree_, folds.back(), wishes_.closed);
      options.opened.insert(options.opened.end(), largest.begin(), largest.end());
      std::vector<Part> parts = structure::fold(tree_, options).parts;
      if (parts.size() <= folds.back().size() || parts.size() > most_parts) return;
      folds.push_back(std::move(parts));
    }
  }

  bool is_titled_by_name(const Part& part) const {
    return !views::is_titled_by_operators(subject_, tree_, part) &&
           views::idiom_of(subject_, tree_, part.first).empty();
  }

  // Of its names, a box keeps only the prefix that they share, such as "stage1", and only in the outline. What it is
  // made of is its title, if that is short or its name is long.
  Box box_of(const Part& part, bool is_in_inset) const {
    Box box = views::part_box(subject_, tree_, part, scope_, /*with_weights=*/false);
    std::erase_if(box.notes, [](const std::string& note) { return !completes_title(note); });
    if (stands_out(box.mark)) return box;
    if (box.count == 1 && is_titled_by_name(part)) {
      box.detail = views::summary_of(subject_, tree_, part.first, kLongSummaryBytes);
      if (box.title.size() > kLongestNameAsTitle || views::has_short_summary(subject_, tree_, part.first)) {
        box.name = std::exchange(box.title, std::exchange(box.detail, ""));
      }
      return box;
    }
    if (box.name.empty()) return box;

    const Block& first = tree_[part.first];
    const std::string& prefix = part.count > 1 ? tree_.parent_of(part.first).scope : first.scope;
    const bool is_named = !is_in_inset && !is_plain(first) && !structure::is_within(scope_, prefix);
    box.name = is_named ? views::short_name(prefix, scope_) : "";
    return box;
  }

  // The names of the outputs are shown if all are short without the model's prefix.
  void shorten_outputs(Scene& scene) const {
    constexpr size_t kLongestName = 16;
    constexpr std::string_view kEnding = "_output";
    const auto is_single_output = [](const Box& box) { return box.kind == Box::Kind::output && box.count == 1; };
    bool are_all_short = true;
    for (Box& box : scene.boxes) {
      if (!is_single_output(box)) continue;
      box.title = views::short_name(box.title, scope_);
      if (box.title.size() > kLongestName && box.title.ends_with(kEnding))
        box.title.resize(box.title.size() - kEnding.size());
      are_all_short &= box.title.size() <= kLongestName;
    }
    if (are_all_short) return;

    for (Box& box : scene.boxes) {
      if (is_single_output(box)) box.title = box.detail.empty() ? "output" : std::exchange(box.detail, "");
    }
  }

  Sketch sketch_of(const std::vector<Part>& parts, bool is_inset, bool absorbs) {
    Scene scene;
    views::GraphPlacer placer(subject_, scene, {.stacks_ends = true, .is_excerpt = is_inset});
    std::map<NodeId, Part> part_from;
    for (const Part& part : parts) {
      const std::vector<NodeId> nodes = views::drawn_nodes(subject_, tree_, part);
      Box box = box_of(part, is_inset);
      finished_.label(part, box);
      placer.place(std::move(box), nodes);
      part_from[nodes.front()] = part;
    }
    placer.connect();
    if (is_inset) turn_surroundings_into_ends(scene);

    Sketch sketch{.hidden = hidden_in(tree_, parts) / all_hidden_};
    sketch.hides_background = absorbs && absorb_background(graph_, is_main_, scene);
    stack_ends(scene);
    shorten_outputs(scene);
    for (BoxId id = 0; id < scene.boxes.size(); ++id) {
      const Box& box = scene.boxes[id];
      if (box.has_header()) find_occurrences(part_from.at(box.nodes.front()), {.box = id, .fills_box = true}, sketch);
    }
    sketch.chart = chart_of(std::move(scene), {&subject_, 1}, style_);
    return sketch;
  }

  void find_occurrences(const Part& part, Occurrence around, Sketch& sketch) {
    const Instances instances = instances_in(tree_, part);
    if (closed_by_author_.contains(part.first)) return;
    const Block& block = tree_[instances.typical];
    around.times *= instances.count;
    if (suits_inset(tree_, instances.typical)) {
      around.kind = block.structure_hash;
      examples_.try_emplace(around.kind, instances.typical);
      sketch.occurrences.push_back(around);
    } else if (!is_plain(block)) {
      around.fills_box = false;
      for (const BlockId child : block.children) find_occurrences({.first = child, .last = child}, around, sketch);
    } else if (around.times == 1 && draws_bodies_) {
      for (const NodeId id : tree_.nodes(instances.typical)) add_body(id, around, sketch);
    }
  }

  // The body of a loop is an inset too. Of several bodies, the largest is shown.
  void add_body(NodeId id, Occurrence around, Sketch& sketch) {
    const Node& node = graph_[id];
    if (node.family != Family::control || node.subgraphs.empty()) return;
    around.kind = id;  // no hash is so small, in practice
    around.fills_box = false;
    sketch.occurrences.push_back(around);
    const bool is_new = tried_.insert(around.kind).second;
    if (!is_new || tried_.size() > kMostKindsTried) return;

    const auto body =
        std::ranges::max_element(node.subgraphs, {}, [](const Subgraph& one) { return one.graph->size(); });
    Sketcher inner(subject_.body(id, body - node.subgraphs.begin()), style_);
    inner.draws_bodies_ = false;
    const std::vector<Part> parts = structure::fold(inner.tree_, {.boxes = kUsualInsetParts}).parts;
    if (parts.empty() || parts.size() > kMostInsetBoxes) return;

    Inset inset{.sketch = inner.sketch_of(parts, /*is_inset=*/false, /*absorbs=*/true),
                .caption = caption_of(views::title_of(node), fmt::format("{} of {}", body->name, node.name)),
                .shows = kBodyShows};
    if (inset.sketch.chart.boxes.size() > kMostInsetBoxes) return;
    inset.sketch.occurrences.clear();
    inset.sketch.diagrams = diagrams_of(inset.sketch.chart, style_, kMostInsetStrips);
    sketches_.insets.emplace(around.kind, std::move(inset));
  }

  void add_outline(const std::vector<Part>& parts, bool absorbs) {
    if (parts.size() > kLargestSketch) return;
    Sketch outline = sketch_of(parts, /*is_inset=*/false, absorbs);
    if (outline.chart.boxes.size() > kLargestSketch) return;

    outline.diagrams = diagrams_of(outline.chart, style_, kMostOutlineStrips);
    add_insets_for(outline, /*depth=*/0);
    sketches_.outlines.push_back(std::move(outline));
  }

  // For the kinds that hide most in the sketch.
  void add_insets_for(const Sketch& sketch, int depth) {
    std::map<BlockKind, double> hidden;
    for (const Occurrence& found : sketch.occurrences) {
      if (!examples_.contains(found.kind)) continue;  // a body
      hidden[found.kind] += found.times * hidden_in(tree_, examples_.at(found.kind));
    }
    std::vector<std::pair<double, BlockKind>> ranking;
    ranking.reserve(hidden.size());
    for (const auto& [kind, amount] : hidden) ranking.emplace_back(amount, kind);
    std::ranges::sort(ranking, std::greater{});
    ranking.resize(std::min(ranking.size(), depth == 0 ? kInsetsToTry : 2));

    for (const auto& [amount, kind] : ranking) {
      const bool is_new = tried_.insert(kind).second;
      if (is_new) add_inset(kind, depth);
    }
  }

  void add_inset(BlockKind kind, int depth) {
    const BlockId example = examples_.at(kind);
    std::vector<Part> parts = parts_inside(example, kUsualInsetParts);
    if (parts.size() > 2 * kMostInsetBoxes) return;
    Inset inset{.sketch = sketch_of(parts, /*is_inset=*/true, /*absorbs=*/true), .caption = caption_of(example)};

    // A large block reads better as its few parts, which may get insets of their own.
    const auto suits = [&](BlockId child) { return suits_inset(tree_, child); };
    if (inset.sketch.chart.boxes.size() > kUsualInsetParts &&
        std::ranges::count_if(tree_[example].children, suits) > 1) {
      parts = parts_inside(example, 0);
      inset.sketch = sketch_of(parts, /*is_inset=*/true, /*absorbs=*/true);
    }

    const Chart& chart = inset.sketch.chart;
    const bool says_enough = std::ranges::count_if(chart.scene.boxes, &Box::has_header) > 1;
    if (!says_enough || chart.boxes.size() > kMostInsetBoxes) return;

    inset.sketch.diagrams = diagrams_of(chart, style_, kMostInsetStrips);
    inset.shows = hidden_in(tree_, example) / all_hidden_ - inset.sketch.hidden;
    if (depth < 2) add_insets_for(inset.sketch, depth + 1);
    sketches_.insets.emplace(kind, std::move(inset));
  }

  size_t count_in_sight(const std::vector<BlockId>& blocks) const {
    const auto is_in_sight = [&](BlockId id) { return id >= graph_.size() || !is_background(graph_[id]); };
    return std::ranges::count_if(blocks, is_in_sight);
  }

  // The children of the block, and theirs in turn while there is room. A repeat stays a stack.
  std::vector<Part> parts_inside(BlockId id, size_t most_parts) const {
    std::vector<BlockId> blocks = tree_[id].children;
    for (size_t index = 0; index < blocks.size();) {
      const Block& block = tree_[blocks[index]];
      const size_t count_if_open = count_in_sight(blocks) + count_in_sight(block.children) - 1;
      const bool is_one_step = block.kind == Block::Kind::node || block.kind == Block::Kind::layer;
      if (is_one_step || block.is_repeat() || count_if_open > most_parts) {
        ++index;
        continue;
      }
      const auto place = blocks.erase(blocks.begin() + static_cast<ptrdiff_t>(index));
      blocks.insert(place, block.children.begin(), block.children.end());
    }

    std::vector<Part> parts(blocks.size());
    std::ranges::transform(blocks, parts.begin(), [](BlockId block) { return Part{.first = block, .last = block}; });
    return parts;
  }

  // Blocks of one kind may differ in their settings, so the caption says which of them this is.
  PlacedText caption_of(BlockId example) const {
    std::string idiom = views::idiom_of(subject_, tree_, example);
    if (!idiom.empty() && views::has_projection(subject_, tree_, example)) idiom += " with projection";
    const std::string title = idiom.empty() ? views::summary_of(subject_, tree_, example) : idiom;
    return caption_of(in_common_words(title, graph_, tree_.nodes(example)),
                      "as in " + views::siblings_name(graph_, tree_, example, example, scope_));
  }

  PlacedText caption_of(const std::string& title, const std::string& note) const {
    const auto line = [&](TextLine::Role role, const std::string& text) {
      return TextLine{role, layout::fitted(text, layout::font_of(role, style_), 30 * style_.font_size)};
    };

    PlacedText caption{.lines = {line(TextLine::Role::title, title), line(TextLine::Role::note, note)}};
    const Size size = layout::size_of(caption.lines, style_);
    caption.rect = {0, 0, size.width + 2 * style_.font_size, size.height};
    return caption;
  }

  views::Subject subject_;
  const Graph& graph_;
  const Style& style_;
  BlockTree tree_;
  std::vector<bool> is_main_;  // by node
  std::string_view scope_;     // the prefix that names are shown without
  double all_hidden_;
  views::FinishedBlocks finished_;
  structure::FoldOptions wishes_;       // of the author
  std::set<BlockId> closed_by_author_;  // these get no inset either
  bool draws_bodies_ = true;
  std::map<BlockKind, BlockId> examples_;
  std::set<BlockKind> tried_;  // as insets
  Sketches sketches_;
};

}  // namespace

Sketches model_sketches(const Analysis& analysis, const views::ModelView& view, const Style& style, size_t most_boxes) {
  views::Subject subject(analysis);
  views::hide_operators(subject, view.finishing.hidden);
  return Sketcher(std::move(subject), style).run(view, most_boxes);
}

}  // namespace mxviz::poster
