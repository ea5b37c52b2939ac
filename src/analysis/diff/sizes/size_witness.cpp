#include "analysis/diff/sizes/size_witness.h"

#include <algorithm>

namespace mxviz::diff {
namespace {

struct Inferred {
  std::optional<Finding> refusal;
  std::vector<Shape> head_shapes;
};

std::optional<Shape> shape_at(Shape shape, const Sizes& sizes) {
  if (!shape.has_rank()) return std::nullopt;
  for (int64_t axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] = shape[axis].is_printable() ? number_at(shape[axis], sizes) : Dim();
  }
  return shape;
}

Inferred inferred_at(const Graph& graph, const Facts& facts, const Sizes& sizes) {
  Givens givens;
  for (const NodeId id : graph.free_variables()) {
    givens[id] = {.shape = shape_at(facts[{id}].shape, sizes), .dtype = facts[{id}].dtype};
  }
  const Analysis analysis = analyse(graph, givens);

  Inferred inferred;
  const auto error = std::ranges::find(analysis.findings, Severity::error, &Finding::severity);
  if (error != analysis.findings.end()) inferred.refusal = *error;
  for (const TensorRef head : graph.heads) inferred.head_shapes.push_back(analysis.facts[head].shape);
  return inferred;
}

// None where an MXNet model and its steps disagree on whether it runs.
std::optional<Inferred> inferred_at(const Side& side, const Sizes& sizes) try {
  Inferred given = inferred_at(side.given().graph, side.given().facts, sizes);
  if (!side.is_mxnet()) return given;

  const Inferred steps = inferred_at(side.graph(), side.true_facts(), sizes);
  if (steps.refusal.has_value() != given.refusal.has_value()) return std::nullopt;
  return given;
} catch (const Fault&) {
  return std::nullopt;  // an input's size has a name that `sizes` lacks
}

size_t head_at(const Side& side, size_t position) {
  const std::vector<TensorRef>& heads = side.graph().heads;
  return std::ranges::find(heads, side.output(position).graph_tensor) - heads.begin();
}

Suspect refused_by(Which side, const Finding& refusal, const Sizes& sizes) {
  Suspect suspect{.cause = RefusedSize{.sizes = sizes, .side = side, .reason = refusal.message}};
  suspect.nodes[side] = refusal.node_ids;
  return suspect;
}

}  // namespace

bool are_realistic(const Sizes& sizes) {
  constexpr double kMostElements = 0x1p34;
  double elements = 1;
  for (const auto& [name, size] : sizes) elements *= static_cast<double>(size);
  return elements <= kMostElements;
}

std::optional<Suspect> difference_at(Sides sides, const Sizes& sizes) {
  if (!are_realistic(sizes)) return std::nullopt;
  const std::optional<Inferred> ours = inferred_at(sides.ours, sizes);
  const std::optional<Inferred> theirs = inferred_at(sides.theirs, sizes);
  if (!ours || !theirs) return std::nullopt;

  if (ours->refusal && theirs->refusal) return std::nullopt;
  if (ours->refusal) return refused_by(Which::ours, *ours->refusal, sizes);
  if (theirs->refusal) return refused_by(Which::theirs, *theirs->refusal, sizes);

  for (size_t position = 0; position < sides.ours.form().outputs.size(); ++position) {
    const Both<size_t> heads = {head_at(sides.ours, position), head_at(sides.theirs, position)};
    const Both<Shape> shapes = {ours->head_shapes[heads.ours], theirs->head_shapes[heads.theirs]};
    if (!surely_different(shapes.ours, shapes.theirs)) continue;
    return Suspect::at({sides.ours.head_node(heads.ours), sides.theirs.head_node(heads.theirs)},
                       OtherShape{.shapes = shapes, .at_output = true, .sizes = sizes});
  }
  return std::nullopt;
}

}  // namespace mxviz::diff
