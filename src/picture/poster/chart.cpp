#include "picture/poster/chart.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "analysis/structure/operations.h"
#include "base/diag/phrases.h"
#include "picture/layout/measure.h"
#include "picture/layout/text.h"
#include "picture/poster/simplify.h"
#include "picture/views/block_contents.h"
#include "picture/views/node_labels.h"
#include "picture/views/short_names.h"

namespace mxviz::poster {
namespace {

// In ems.
constexpr double kUsualLine = 9.6;
constexpr double kMessageLine = 14;
constexpr double kLongestWord = 30;

constexpr size_t kMostLinesOfText = 8;
constexpr size_t kMostResultShapes = 3;

// Collects the lines of one box.
class BoxText {
 public:
  explicit BoxText(const Style& style) : style_(style) {}

  // Lines break after a space, and in a long name after an underscore. A longer word widens the box.
  void add(TextLine::Role role, std::string_view text, double ems = kUsualLine) {
    const layout::Font font = layout::font_of(role, style_);
    for (size_t count = 1; !text.empty(); ++count) {
      const size_t end = count < kMostLinesOfText ? line_end(text, font, ems * style_.font_size) : text.size();
      std::string_view line = text.substr(0, end);
      text.remove_prefix(end);
      if (line.ends_with(' ')) line.remove_suffix(1);
      add_whole(role, line);
    }
  }

  void add_whole(TextLine::Role role, std::string_view text) {
    lines_.push_back({role, layout::fitted(text, layout::font_of(role, style_), kLongestWord * style_.font_size)});
  }

  bool fits_one_line(TextLine::Role role, std::string_view text) const {
    return layout::font_of(role, style_).width_of(text) <= kUsualLine * style_.font_size;
  }

  PlacedBox measured(const Box& box) && {
    const bool is_round = box.kind == Box::Kind::input || box.kind == Box::Kind::output;
    const Size text = layout::size_of(lines_, style_);
    const double stack_room = box.count > 1 ? layout::kStackDepth : 0;

    PlacedBox placed;
    placed.rect.width = 2 * std::ceil(text.width / 2 + (is_round ? 0.9 : 0.6) * style_.font_size);
    placed.rect.height = 2 * std::ceil(text.height / 2 + 0.4 * style_.font_size) + stack_room;
    placed.lines = std::move(lines_);
    return placed;
  }

 private:
  // Where the word that starts at `start` ends. A sign stays with its word: "+ ReLU", "→ Concat", "unit ×3".
  static size_t word_end(std::string_view text, size_t start) {
    for (const std::string_view sign : {"+ ", "→ "}) {
      if (text.substr(start).starts_with(sign)) start += sign.size();
    }
    constexpr size_t kLongestWholeName = 20;  // in bytes
    const bool is_long_name = std::min(text.find(' ', start), text.size()) - start > kLongestWholeName;
    const size_t separator = text.find_first_of(is_long_name ? " _" : " ", start + 1);
    if (separator == std::string_view::npos) return text.size();
    const std::string_view rest = text.substr(separator + 1);
    return rest.starts_with("×") || rest == "…" ? word_end(text, separator + 1) : separator + 1;
  }

  // A list breaks after a comma if it can: "side by side," and "settings vary".
  static size_t line_end(std::string_view text, const layout::Font& font, double width) {
    size_t end = word_end(text, 0);
    while (end < text.size()) {
      const size_t next = word_end(text, end);
      if (font.width_of(text.substr(0, next)) > width) break;
      end = next;
    }
    const size_t comma = text.substr(0, end).rfind(", ");
    const bool breaks_at_comma = end < text.size() && comma != std::string_view::npos && text.substr(comma) != ", …";
    return breaks_at_comma ? comma + 2 : end;
  }

  const Style& style_;
  TextLines lines_;
};

// "BatchNorm + Convolution + ReLU" takes three lines, of which only the main operator's is bold.
struct SplitTitle {
  std::string before;  // "BatchNorm +"
  std::string main;
  std::string after;  // "+ ReLU"
};

SplitTitle split_title(const Box& box, const Graph& graph) {
  constexpr std::string_view kPlus = " + ";
  const std::string& title = box.title;
  const bool is_list = title.find_first_of("(,") != std::string::npos;
  if (!box.has_header() || box.nodes.empty() || is_list) return {.main = title};

  // Without a layer or a pooling, a join at the start says most: "Add + ReLU".
  const Node& main = graph[views::main_node(graph, box.nodes)];
  const bool starts_with_join = graph[box.nodes.front()].inputs.size() > 1;
  const bool has_main = main.family == Family::layer || main.family == Family::pooling || !starts_with_join;
  const size_t found = has_main ? title.find(views::title_of(main)) : 0;
  const size_t inside = found == std::string::npos ? 0 : found;
  const size_t plus_before = title.rfind(kPlus, inside);
  const size_t plus_after = title.find(kPlus, inside + 1);

  SplitTitle split;
  size_t start = 0;
  if (plus_before != std::string::npos) {
    start = plus_before + kPlus.size();
    split.before = title.substr(0, start - 1);
  }
  split.main = title.substr(start, plus_after - start);
  if (plus_after != std::string::npos) split.after = title.substr(plus_after + 1);
  return split;
}

void replace_word(std::string& text, const std::string& word, std::string_view by) {
  const size_t found = text.find(word);
  if (found == std::string::npos) return;
  const size_t end = found + word.size();
  const bool starts_word = found == 0 || text[found - 1] == ' ' || text[found - 1] == '(';
  const bool ends_word = end == text.size() || text.find_first_of(" ,)", end) == end;
  if (starts_word && ends_word) text.replace(found, word.size(), by);
}

void use_common_words(Box& box, const Graph& graph) {
  if (!box.has_header() || stands_out(box.mark)) return;
  box.title = in_common_words(box.title, graph, box.nodes);
  box.detail = in_common_words(box.detail, graph, box.nodes);
  for (std::string& note : box.notes) note = in_common_words(note, graph, box.nodes);
}

// "35 inputs", above "t0_data to t34_data" if they have names and those are short.
void title_by_count(Box& box) {
  constexpr size_t kLongestNames = 40;  // in bytes
  if (box.has_header() || box.count == 1) return;
  const std::string names = fmt::format("{} {}", box.title, box.detail);
  box.detail = !box.detail.empty() && names.size() <= kLongestNames ? names : "";
  box.title = counted(box.count, box.kind == Box::Kind::output ? "output" : "input");
}

// The shapes that enter and leave a box, each once.
struct BoxShapes {
  std::vector<std::string> entering;
  std::vector<std::string> leaving;
  bool is_any_known = false;  // of those that leave
  bool is_told = true;        // by the box before it, which gives only one shape
  bool is_marked = false;     // one that leaves differs from the other model's
};

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
}

// The minimum or the maximum that a quantised operator gives with its result.
bool is_range(const Facts& facts, TensorRef tensor) {
  const std::optional<DType> dtype = facts[{tensor.node, 0}].dtype;
  const bool is_quantised = dtype == DType::int8 || dtype == DType::uint8 || dtype == DType::int32;
  return is_quantised && (tensor.index == 1 || tensor.index == 2) && facts[tensor].dtype == DType::float32;
}

std::vector<BoxShapes> shapes_by_box(const Scene& scene, std::span<const views::Subject> subjects) {
  std::vector<BoxShapes> shapes(scene.boxes.size());
  for (const Edge& edge : scene.edges) {
    const views::Subject& subject = subjects[scene.boxes[edge.from].seat.panel];
    BoxShapes& producer = shapes[edge.from];
    producer.is_marked |= stands_out(edge.mark);
    for (const TensorRef tensor : edge.tensors) {
      if (edge.tensors.size() > 1 && is_range(subject.facts(), tensor)) continue;
      const TensorFacts& facts = subject.facts()[tensor];
      const std::string label = views::tensor_label(facts);
      producer.is_any_known |= facts.shape.has_rank();
      add_once(producer.leaving, label);
      if (subject.role(tensor.node) != Role::label) add_once(shapes[edge.to].entering, label);
    }
  }
  for (const Edge& edge : scene.edges) shapes[edge.to].is_told &= shapes[edge.from].leaving.size() == 1;
  return shapes;
}

void add_shapes(const Box& box, const BoxShapes& shapes, BoxText& text) {
  if (box.kind == Box::Kind::output) {
    const bool has_one_shape = shapes.entering.size() == 1 && shapes.entering.front() != "?";
    if (has_one_shape && !shapes.is_told) text.add_whole(TextLine::Role::label, shapes.entering.front());
    return;
  }

  const bool is_unchanged = shapes.leaving == shapes.entering;
  const bool is_news = shapes.is_marked || (shapes.is_any_known && !is_unchanged);
  if (!is_news) return;

  const TextLine::Role role = shapes.is_marked ? TextLine::Role::message : TextLine::Role::label;
  const std::string arrow = box.has_header() ? "→ " : "";
  if (shapes.leaving.size() > kMostResultShapes) {
    text.add_whole(role, fmt::format("{}{} shapes", arrow, shapes.leaving.size()));
    return;
  }
  for (const std::string& shape : shapes.leaving) text.add_whole(role, arrow + shape);
}

PlacedBox small_box(const Box& box, const Graph& graph, const BoxShapes& shapes, const Style& style) {
  using enum TextLine::Role;
  const SplitTitle split = split_title(box, graph);
  BoxText text(style);

  // A long name is of use only where the reader has to find a fault.
  if (stands_out(box.mark)) {
    text.add(note, box.name, kMessageLine);
  } else if (text.fits_one_line(note, box.name)) {
    text.add(note, box.name);
  }
  text.add(note, split.before);
  text.add(title, box.has_header() && box.count > 1 ? fmt::format("{} ×{}", split.main, box.count) : split.main);
  text.add(name, box.detail);
  text.add(note, split.after);
  for (const std::string& line : box.notes) text.add(note, line);
  text.add(message, box.message, kMessageLine);
  add_shapes(box, shapes, text);
  return std::move(text).measured(box);
}

// A small box cannot name all its operators, so its tooltip does. So does that of an edge for its tensors.
void name_contents(Scene& scene, std::span<const views::Subject> subjects) {
  for (Box& box : scene.boxes) {
    if (box.nodes.empty() || box.kind == Box::Kind::output) continue;
    const Graph& graph = subjects[box.seat.panel].graph();
    std::vector<std::string> names;
    names.reserve(box.nodes.size());
    for (const NodeId id : box.nodes) names.push_back(views::abridged(graph[id].name));
    box.tooltip = fmt::to_string(fmt::join(names, ", "));
  }

  for (Edge& edge : scene.edges) {
    edge.label.clear();
    edge.port.clear();
    if (edge.tensors.empty()) continue;
    const Graph& graph = subjects[scene.boxes[edge.from].seat.panel].graph();
    std::vector<std::string> names;
    names.reserve(edge.tensors.size());
    for (const TensorRef tensor : edge.tensors) names.push_back(views::abridged(graph.name_of(tensor)));
    edge.name = fmt::to_string(fmt::join(names, ", "));
  }
}

}  // namespace

std::string in_common_words(std::string text, const Graph& graph, std::span<const NodeId> nodes) {
  for (const NodeId id : nodes) {
    const Node& node = graph[id];
    if (!node.subgraphs.empty() || node.op.find('_') == std::string::npos) continue;

    std::string_view word;
    for (const std::string_view prefix : {"_contrib_", "_np_", "_npi_", "_npx_"}) {
      if (node.op.starts_with(prefix)) word = std::string_view(node.op).substr(prefix.size());
    }
    if (structure::does(node, structure::Operation::sum)) word = "Add";
    if (structure::does(node, structure::Operation::product)) word = "Multiply";
    if (!word.empty()) replace_word(text, node.op, word);
  }
  return text;
}

Chart chart_of(Scene scene, std::span<const views::Subject> subjects, const Style& style) {
  merge_parallel_edges(scene);
  name_contents(scene, subjects);

  Chart chart;
  const std::vector<BoxShapes> shapes = shapes_by_box(scene, subjects);
  for (BoxId id = 0; id < scene.boxes.size(); ++id) {
    Box& box = scene.boxes[id];
    if (scene.panels.empty()) use_common_words(box, subjects.front().graph());
    title_by_count(box);
    chart.boxes.push_back(small_box(box, subjects[box.seat.panel].graph(), shapes[id], style));
  }
  chart.scene = std::move(scene);
  return chart;
}

}  // namespace mxviz::poster
