#include "picture/views/side_by_side_edges.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

namespace mxviz::views {
namespace {

struct MarkedRow {
  Mark mark = Mark::none;
  std::array<std::vector<Edge*>, 2> leaving;  // by side
};

std::map<uint32_t, MarkedRow> marked_rows(Scene& scene) {
  std::map<uint32_t, MarkedRow> rows;
  for (const Box& box : scene.boxes) {
    if (!box.seat.pair || !stands_out(box.mark)) continue;
    Mark& mark = rows[*box.seat.pair].mark;
    mark = std::max(mark, box.mark);
  }

  for (Edge& edge : scene.edges) {
    const Seat& from = scene.boxes[edge.from].seat;
    const Seat& to = scene.boxes[edge.to].seat;
    const bool leaves_marked_row = from.pair && rows.contains(*from.pair) && from.pair != to.pair;
    if (leaves_marked_row) rows[*from.pair].leaving.at(from.panel).push_back(&edge);
  }
  return rows;
}

// What one side of a row gives: one tensor, or a bundle of `count` alike.
struct RowResult {
  size_t count;
  Shape shape;
  MaybeDType dtype;
};

// Nothing when the edges carry different things, or when a size has neither a number nor a name.
std::optional<RowResult> result_on(const std::vector<Edge*>& edges, const Facts& facts) {
  if (edges.empty() || edges.front()->tensors.empty()) return std::nullopt;
  const Edge& first_edge = *edges.front();
  const auto is_same_line = [&](const Edge* edge) { return edge->output == first_edge.output; };
  if (!std::ranges::all_of(edges, is_same_line)) return std::nullopt;

  const TensorFacts& first = facts[first_edge.tensors.front()];
  const bool is_known = first.shape.has_rank() && std::ranges::all_of(first.shape, &Dim::is_printable);
  const auto is_like_first = [&](TensorRef tensor) {
    return facts[tensor].shape == first.shape && facts[tensor].dtype == first.dtype;
  };
  if (!is_known || !std::ranges::all_of(first_edge.tensors, is_like_first)) return std::nullopt;
  return RowResult{.count = first_edge.tensors.size(), .shape = first.shape, .dtype = first.dtype};
}

bool results_differ(const RowResult& one, const RowResult& other) {
  const bool dtypes_differ = one.dtype && other.dtype && one.dtype != other.dtype;
  return dtypes_differ || one.shape != other.shape || one.count != other.count;
}

}  // namespace

void mark_unlike_results(const std::array<Subject, 2>& subjects, Scene& scene) {
  for (const auto& [number, row] : marked_rows(scene)) {
    const std::optional<RowResult> one = result_on(row.leaving[0], subjects[0].facts());
    const std::optional<RowResult> other = result_on(row.leaving[1], subjects[1].facts());
    if (!one || !other || !results_differ(*one, *other)) continue;

    for (const std::vector<Edge*>& edges : row.leaving) {
      for (Edge* edge : edges) edge->mark = row.mark;
    }
  }
}

}  // namespace mxviz::views
