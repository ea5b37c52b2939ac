// Terms that read their data in different shapes.
//
// A term has no shape of its own, so ReduceSum is one term with and without keepdims. That the shapes differ from there
// on is only recorded. It is reported when a reader minds, such as an Add that broadcasts, and blamed on the ReduceSum.
#include <algorithm>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

constexpr size_t kReported = SIZE_MAX;  // in place of a pair: some finding already covers the other shape

// The reshapes through which a tensor was read, the last first.
std::vector<NodeId> reshapes_before(const Side& side, const Operand& operand) {
  constexpr size_t kMostReshapes = 8;
  std::vector<NodeId> steps;
  TensorRef tensor = operand.graph_tensor;
  while (tensor.present() && side.form().transparent[tensor.node] && steps.size() < kMostReshapes) {
    const TensorRef before = side.graph()[tensor.node].inputs[0];
    const bool changes_shape = side.facts()[tensor].shape != side.facts()[before].shape;
    if (changes_shape || side.has_shape_error(tensor.node)) steps.push_back(tensor.node);
    tensor = before;
  }
  return steps;
}

// mxviz reads an old Softmax as "Flatten, Softmax, Reshape". That Flatten is not in the file, and cannot be blamed.
bool is_added_by_reader(const Side& side, const std::vector<NodeId>& reshapes) {
  return !side.is_mxnet() && reshapes.size() == 1 && side.graph()[reshapes.front()].outputs[0].hidden;
}

// The pair since which these operands have different shapes, or kReported. None when they have the same.
std::optional<size_t> differs_since(const Focus& here, const Link& link) {
  const auto& [model, other] = here.sides;
  const auto [ours, theirs] = here.operands(link);
  if (!model.form().is_data(ours) || !theirs.present()) return std::nullopt;
  const bool differs = surely_different(ours.shape.elements(), theirs.shape.elements()) ||
                       surely_different(shape_read(model, ours), shape_read(other, theirs));
  if (!differs) return std::nullopt;

  for (const size_t index : here.pair.mismatches) {
    if (here.models.alignment.mismatches[index].link.model == link.model) return kReported;
  }
  const std::vector<NodeId> reshapes = reshapes_before(other, theirs);
  for (const NodeId step : reshapes) {
    if (other.has_shape_error(step)) return kReported;
  }

  if (const std::optional<size_t> earlier = here.explanation.shape_differs_since[ours.term]) return earlier;
  if (is_added_by_reader(other, reshapes)) return std::nullopt;
  return here.index;
}

OtherShape shape_given_by(const Focus& producer) {
  OtherShape cause{.shapes = {producer.terms.ours.shape, producer.terms.theirs.shape}};
  const Node& ours = step_with_attributes(producer.sides.ours, producer.terms.ours);
  const Node& theirs = step_with_attributes(producer.sides.theirs, producer.terms.theirs);
  if (ours.op == theirs.op)
    cause.settings = settings_of(ours.attributes, theirs.attributes, {"axis", "axes", "keepdims"});
  return cause;
}

// The pair where the shapes went apart is to blame, unless there is a reshape just before the reader.
void explain_shape_read(const Focus& here, const Link& link, const Focus& origin) {
  const auto [ours, theirs] = here.operands(link);
  const std::vector<NodeId> our_reshapes = reshapes_before(here.sides.ours, ours);
  const std::vector<NodeId> their_reshapes = reshapes_before(here.sides.theirs, theirs);
  const bool began_earlier = origin.index != here.index;
  const bool blames_origin = began_earlier && our_reshapes.empty() && their_reshapes.empty();

  OtherShape cause{.shapes = {shape_read(here.sides.ours, ours), shape_read(here.sides.theirs, theirs)},
                   .is_read = !here.is_output()};
  if (blames_origin) cause = shape_given_by(origin);
  cause.at_output = here.is_output();

  Suspect& suspect = here.add(std::move(cause), blames_origin ? origin.all_steps() : here.main_steps());
  const Steps our_last_reshape = Steps(our_reshapes).first(our_reshapes.empty() ? 0 : 1);
  here.involve(suspect, {our_last_reshape, their_reshapes});
  here.involve(suspect, origin.main_steps());
  here.involve(suspect, here.main_steps());
  suspect.root = began_earlier ? Root{Root::Kind::shape_since, origin.index}
                               : Root{Root::Kind::shape_read, theirs.graph_tensor.node, theirs.graph_tensor.index};
}

}  // namespace

Shape shape_read(const Side& side, const Operand& operand) {
  return operand.graph_tensor.present() ? side.facts()[operand.graph_tensor].shape : side.form()[operand].shape;
}

bool reads_other_shape(const Focus& here) {
  return std::ranges::any_of(here.pair.links, [&](const Link& link) { return differs_since(here, link).has_value(); });
}

void explain_shapes_read(const Focus& here) {
  for (const Link& link : here.pair.links) {
    const std::optional<size_t> since = differs_since(here, link);
    if (!since || since == kReported) continue;
    const auto [ours, theirs] = here.operands(link);
    const bool does_not_mind = here.pair.links.size() == 1 && same_view(ours, theirs);
    if (!does_not_mind) return explain_shape_read(here, link, Focus(here.explanation, *since));
  }
}

void record_result_shape(const Focus& here) {
  const auto& [ours, theirs] = here.terms;
  const bool differs = surely_different(ours.shape, theirs.shape) || here.sides.theirs.is_pinned(theirs.steps.front());
  if (!differs) return;

  // It begins here, unless an operand brings it along.
  size_t since = here.pair.is_clean() ? here.index : kReported;
  for (const Link& link : here.pair.links) {
    if (since == here.index) since = differs_since(here, link).value_or(here.index);
  }
  here.explanation.shape_differs_since[here.pair.model] = since;
}

}  // namespace mxviz::diff
