// Two terms that stand for each other, and differ in attributes, shapes or types.
#include <algorithm>

#include "analysis/diff/explain/explainer.h"

namespace mxviz::diff {
namespace {

constexpr size_t kReported = SIZE_MAX;  // as a divergence: a finding covers it already

Shape shape_read(const Side& side, const Operand& operand) {
  return operand.graph_tensor.present() ? side.facts()[operand.graph_tensor].shape : side.form()[operand].shape;
}

// The reshapes through which a tensor was read, the last first.
std::vector<NodeId> reshapes_before(const Side& side, const Operand& operand) {
  constexpr size_t kMostReshapes = 8;
  std::vector<NodeId> steps;
  TensorRef tensor = operand.graph_tensor;
  while (tensor.present() && side.form().transparent[tensor.node] && steps.size() < kMostReshapes) {
    const TensorRef before = side.graph()[tensor.node].inputs[0];
    const bool changes_shape = side.facts()[tensor].shape != side.facts()[before].shape;
    if (changes_shape || side.is_misfit(tensor.node)) steps.push_back(tensor.node);
    tensor = before;
  }
  return steps;
}

// The node that has the attributes: in a Softmax that was spelt out, the sum.
const Node& telling_node(const Side& side, const Term& term) {
  const auto telling =
      std::ranges::find_if(term.steps, [&](NodeId step) { return !side.graph()[step].attributes.empty(); });
  return side.graph()[telling == term.steps.end() ? term.steps[0] : *telling];
}

OtherSlice::Cut cut_of(const Term& slice) {
  return {.start = slice.sizes[0],
          .count = slice.sizes[1],
          .of = slice.operands[0].shape[1],
          .step = *find_value<int64_t>(slice.attributes, "step")};
}

// The axes of `shape` that a reduction or softmax runs over. The term has them merged with their neighbours.
std::optional<Ints> axes_in(const Shape& shape, const Term& term) {
  const Shape& seen = term.operands[0].shape;
  Ints axes;
  for (const int64_t axis : *find_value<Ints>(term.attributes, "axes")) {
    const std::optional<Ints> run = axes_of_run(shape, seen[axis], seen.from(axis + 1).elements());
    if (!run) return std::nullopt;
    axes.insert(axes.end(), run->begin(), run->end());
  }
  return axes;
}

DType result_type(const Term& term) {
  return term.op == "Cast" && term.narrowest ? *term.narrowest : term.dtype.value();
}

Ints order_of(const Term& term) {
  const Ints* order = find_value<Ints>(term.attributes, "perm");
  return order ? *order : Ints();
}

// Of an operator that has no normal form: a number or a mode has one spelling, where an axis has two.
bool is_telling(const Setting& setting) {
  const bool is_number = setting.values.ours && std::holds_alternative<double>(setting.values.ours->value);
  return setting.values.theirs && (setting.name == "mode" || (is_number && setting.name != "seed"));
}

}  // namespace

void Explainer::explain_pair() {
  const Aspects& aspects = pair().aspects;
  if (aspects.op) {
    add(OtherSteps{.steps = {{ours().steps[0]}, {theirs().steps[0]}}});
    return;
  }
  if (aspects.bodies || aspects.body_weights) add(OtherBody{.only_in_weights = aspects.body_weights});
  if (aspects.bodies) return;

  const size_t before = suspects_.size();
  if (aspects.views) explain_views();
  const auto has_diverged = [&](const Link& link) { return aspects.views && divergence_at(link).has_value(); };
  const bool reads_other_shape = suspects_.size() > before || std::ranges::any_of(pair().links, has_diverged);
  // Axes follow from the shape that is read; a window's attributes do not.
  const bool has_window = ours().understood && (find(ours().attributes, "kernel_shape") || ours().op == "LRN");
  const bool has_other_attributes =
      reads_other_shape ? aspects.attributes && has_window : aspects.attributes || aspects.sizes || aspects.views;
  if (has_other_attributes) add(cause_in_attributes());
  if (aspects.dtype) explain_dtype();
  if (ours().is_layer() && (aspects.constants || aspects.affine)) {
    explain_layer();
  } else if (aspects.constants) {
    explain_constants();
  } else if (aspects.affine && !reads_other_shape) {
    explain_stages();
  }
  if (!aspects.any()) explain_corners();
}

// The terms say which attributes matter; the values are those that the files have.
Cause Explainer::cause_in_attributes() const {
  const Term& a = ours();
  const Term& b = theirs();
  if (a.understood && a.op == "Slice") return OtherSlice{{cut_of(a), cut_of(b)}};
  const Node& first = telling_node(model_, a);
  const Node& second = telling_node(other_, b);
  const Settings of_terms = settings_of(a.attributes, b.attributes);
  std::vector<std::string> names = {"axis", "axes", "perm", "mode", "blocksize", "coordinate_transformation_mode"};
  if (a.op == "Resize") names.emplace_back("nearest_mode");
  if (of_terms.empty()) names.insert(names.end(), {"ceil_mode", "pads", "output_padding"});
  for (const Setting& setting : of_terms) names.push_back(setting.name);
  OtherSettings cause;
  if (first.op == second.op) cause.settings = settings_of(first.attributes, second.attributes, names);

  const bool reduces = a.understood && find(a.attributes, "axes");
  if (reduces && cause.settings.empty()) {
    const Shape shape = shape_read(model_, a.operands[0]);
    const std::optional<Ints> axes = axes_in(shape, a);
    const std::optional<Ints> other_axes = axes_in(shape, b);
    if (axes && other_axes && axes != other_axes) return OtherAxes{shape, {*axes, *other_axes}};
  }
  const bool has_own_spelling = reduces || a.op == "Resize" || a.op == "Transpose";
  if (cause.settings.empty() && !has_own_spelling) cause.settings = of_terms;
  if (surely_different(a.shape, b.shape) && pair().aspects.sizes) cause.results = {a.shape, b.shape};
  if (cause.settings.empty() && !cause.results) {
    return OtherView{{operand_at(a, 0).shape, operand_at(b, 0).shape}, {order_of(a), order_of(b)}};
  }
  if (a.understood) {
    cause.is_telling = !reduces && (cause.results || !of_terms.empty()) && a.op != "Transpose" && a.op != "Expand";
  } else {
    cause.is_telling = first.rule && second.rule && std::ranges::any_of(of_terms, is_telling);
  }
  return cause;
}

// None when the two read the same shape. Else the pair from which the shapes went apart.
std::optional<size_t> Explainer::divergence_at(const Link& link) const {
  const auto [x, y] = operands(link);
  if (!model_.form().is_data(x) || !y.present()) return std::nullopt;
  const bool has_other_count = surely_different(x.shape.elements(), y.shape.elements());
  if (!has_other_count && !surely_different(shape_read(model_, x), shape_read(other_, y))) return std::nullopt;
  const auto is_here = [&](size_t gap) { return alignment_.mismatches[gap].link.model == link.model; };
  const auto is_misfit = [&](NodeId step) { return other_.is_misfit(step); };
  const std::vector<NodeId> reshapes = reshapes_before(other_, y);
  if (std::ranges::any_of(pair().mismatches, is_here) || std::ranges::any_of(reshapes, is_misfit)) return kReported;
  // The reader of an old file puts a Flatten before some operators, under their own name.
  const bool is_readers_own =
      reshapes.size() == 1 && other_.graph()[reshapes[0]].outputs[0].hidden && !other_.is_mxnet();
  if (is_readers_own && !divergence_[x.term]) return std::nullopt;
  return divergence_[x.term].value_or(pair_);
}

// A ReduceSum without keepdims is the same term as one with it, so its shape is blamed only where a reader minds.
void Explainer::trace_shape() {
  if (!surely_different(ours().shape, theirs().shape) && !other_.is_pinned(theirs().steps[0])) return;
  std::optional<size_t>& since = divergence_[pair().model];
  since = pair().is_clean() ? pair_ : kReported;
  for (const Link& link : pair().links) {
    if (const auto earlier = divergence_at(link); earlier && since == pair_) since = earlier;
  }
}

void Explainer::explain_views() {
  for (const Link& link : pair().links) {
    const std::optional<size_t> since = divergence_at(link);
    const auto [x, y] = operands(link);
    if (!since || since == kReported || (same_view(x, y) && pair().links.size() == 1)) continue;
    const std::vector<NodeId> reshapes = reshapes_before(model_, x);
    const std::vector<NodeId> other_reshapes = reshapes_before(other_, y);
    const Term& first = model_.form()[alignment_.pairs[*since].model];
    const Term& second = other_.form()[alignment_.pairs[*since].other];
    const bool is_from_producer = since != pair_ && reshapes.empty() && other_reshapes.empty();
    const bool at_output = ours().op == kOutput;

    OtherShape cause{
        .shapes = {shape_read(model_, x), shape_read(other_, y)}, .is_read = !at_output, .at_output = at_output};
    if (is_from_producer) {
      const Node& producer = telling_node(model_, first);
      const Node& other_producer = telling_node(other_, second);
      cause.shapes = {first.shape, second.shape};
      cause.is_read = false;
      if (producer.op == other_producer.op) {
        cause.settings = settings_of(producer.attributes, other_producer.attributes, {"axis", "axes", "keepdims"});
      }
    }
    Suspect& suspect = is_from_producer ? add(cause, first.steps, second.steps) : add(cause, our_step(), their_step());
    involve(suspect, Steps(reshapes).first(std::min<size_t>(reshapes.size(), 1)), other_reshapes);
    involve(suspect, Steps(first.steps).first(1), Steps(second.steps).first(1));
    involve(suspect, our_step(), their_step());
    suspect.root = since == pair_ ? Root{Root::Kind::shape_read, y.graph_tensor.node, y.graph_tensor.index}
                                  : Root{Root::Kind::shape_since, *since};
    return;
  }
}

void Explainer::explain_dtype() {
  const Form& first = model_.form();
  const Form& second = other_.form();
  const bool is_inherited = std::ranges::any_of(pair().links, [&](const Link& link) {
    const auto [x, y] = operands(link);
    const bool are_floats = x.is_real() && y.is_real();  // whose casts are no terms
    return first.is_data(x) && y.present() && !are_floats && first[x].dtype != second[y].dtype;
  });
  if (ours().op != "Cast" && (is_inherited || !pair().mismatches.empty())) return;
  const auto dtype_in = [](const Form& form) { return [&form](TermId output) { return form[output].dtype; }; };
  add(OtherDtype{
      .dtypes = {result_type(ours()), result_type(theirs())},
      .at_output = !std::ranges::equal(first.outputs, second.outputs, {}, dtype_in(first), dtype_in(second))});
}

}  // namespace mxviz::diff
