// Two terms that stand for each other, and differ in attributes, shapes or types.
#include <fmt/format.h>

#include <algorithm>

#include "diff/explain/draft.h"

namespace mxviz::diff {
namespace {

using Proof = Draft::Proof;

constexpr size_t kReported = SIZE_MAX;  // as a divergence: a finding covers it already

Shape shape_read(const Side& side, const Operand& operand) {
  return operand.source.present() ? side.facts()[operand.source].shape : side.form()[operand].shape;
}

// The reshapes through which a tensor was read, the last first.
std::vector<NodeId> reshapes_before(const Side& side, const Operand& operand) {
  constexpr size_t kMostReshapes = 8;
  std::vector<NodeId> steps;
  for (TensorRef at = operand.source; at.present() && side.form().transparent[at.node] && steps.size() < kMostReshapes;
       at = side.graph()[at.node].inputs[0]) {
    if (side.is_misfit(at.node) || side.facts()[at].shape != side.facts()[side.graph()[at.node].inputs[0]].shape)
      steps.push_back(at.node);
  }
  return steps;
}

bool is_layout(const Term& term) {
  return term.op == "Transpose" || term.op == "Slice" || term.op == "Expand" || term.op == "Concat";
}

// The node that has the attributes: in a Softmax that was spelt out, the sum.
const Node& telling_node(const Side& side, const Term& term) {
  const auto telling =
      std::ranges::find_if(term.steps, [&](NodeId step) { return !side.graph()[step].attributes.empty(); });
  return side.graph()[telling == term.steps.end() ? term.steps[0] : *telling];
}

std::string slice_text(const Term& term) {
  const int64_t step = *find_value<int64_t>(term.attributes, "step");
  return fmt::format("{} from {}{} of each {}", term.sizes[1].str(), term.sizes[0].str(),
                     step == 1 ? "" : fmt::format(" in steps of {}", step), term.operands[0].shape[1].str());
}

// What a reduction or softmax runs over, as the form has it.
std::string run_text(const Term& term) {
  const Shape& seen = term.operands[0].shape;
  Dim count = 1, apart = 1;
  for (const int64_t axis : *find_value<Ints>(term.attributes, "axes")) {
    count = count * seen[axis];
    apart = seen.from(axis + 1).elements();
  }
  return fmt::format("{} {}", count.str(),
                     apart == 1 ? "adjacent elements" : fmt::format("elements, {} apart", apart.str()));
}

}  // namespace

void Explainer::explain_pair() {
  const Aspects& aspects = pair().aspects;
  if (aspects.op || aspects.bodies) {
    Draft& draft =
        aspects.op
            ? add("operator", ours().steps, theirs().steps, "computes " + formula_of(model_, ours().steps[0]),
                  "computes it in a form that cannot be compared")
            : add("operator", ours().steps, theirs().steps, "has a subgraph", "has one that was not proven equal");
    draft.proof = Proof::none;
    draft.structural = true;
    return;
  }
  if (aspects.body_weights)
    add("weights", ours().steps, theirs().steps, "has weights in its subgraph", "has others there");
  const size_t before = drafts_.size();
  if (aspects.views) explain_views();
  const bool misread = drafts_.size() > before || std::ranges::any_of(pair().links, [&](const Link& link) {
                         return aspects.views && divergence_at(link).has_value();
                       });
  const bool windowed = ours().understood && find(ours().attributes, "kernel_shape");
  if (misread ? aspects.attributes && (windowed || ours().op == "LRN")
              : aspects.attributes || aspects.sizes || aspects.views) {
    explain_attributes();
  }
  if (aspects.dtype) explain_dtype();
  if (ours().is_layer() && (aspects.constants || aspects.affine)) {
    explain_layer();
  } else if (aspects.constants) {
    explain_constants();
  } else if (aspects.affine && !misread) {
    explain_stages();
  }
  if (!aspects.any()) explain_corners();
}

void Explainer::explain_attributes() {
  const Term &a = ours(), &b = theirs();
  const Node &first = telling_node(model_, a), &second = telling_node(other_, b);
  // The form says which attributes matter; the values are those that the files have.
  const std::vector<Contrast> own = contrasts_of({.attributes = a.attributes}, {.attributes = b.attributes}, {});
  std::vector<std::string> names = {"axis", "axes", "perm", "mode", "blocksize", "coordinate_transformation_mode"};
  if (a.op == "Resize" && find_value<std::string>(first.attributes, "nearest_mode")) names.emplace_back("nearest_mode");
  for (const Contrast& contrast : own) names.push_back(contrast.subject);
  if (own.empty()) names.insert(names.end(), {"ceil_mode", "pads", "output_padding"});
  std::vector<Contrast> contrasts =
      first.op == second.op ? contrasts_of(first, second, names) : std::vector<Contrast>();

  const bool reduces = a.understood && find(a.attributes, "axes");
  if (reduces) contrasts.push_back({"runs of", run_text(a), run_text(b)});
  if (a.understood && a.op == "Slice") contrasts = {{"the elements", slice_text(a), slice_text(b)}};
  if (contrasts.empty() && a.op != "Resize" && a.op != "Transpose") contrasts = own;
  const bool resized = surely_different(a.shape, b.shape) && pair().aspects.sizes;
  if (resized) contrasts.push_back({"output", a.shape.str(), b.shape.str()});
  if (contrasts.empty()) {
    const auto order = [](const Term& term) {
      const Attribute* perm = find(term.attributes, "perm");
      return term.operands[0].shape.str() + (perm ? " permuted by " + to_text(perm->value) : "");
    };
    contrasts = {{"its input seen as", order(a), order(b)}};
  }
  Draft& draft = add_contrasts(resized && own.empty() ? "shape" : "attribute", a.steps, b.steps, std::move(contrasts));
  const bool by_numbers = is_printable(a.shape) && a.shape.numbers() && b.shape.numbers();
  draft.proof = !a.understood || (own.empty() && !by_numbers) ? Proof::none
                : is_layout(a) || reduces || own.empty()      ? Proof::likely
                                                              : Proof::certain;
  if (!a.understood && model_.graph()[a.steps[0]].rule && std::ranges::any_of(own, [&](const Contrast& contrast) {
        return find_value<double>(a.attributes, contrast.subject) || contrast.subject == "mode" ||
               surely_different(a.shape, b.shape);
      })) {
    draft.proof = Proof::likely;
  }
  draft.structural = true;
  draft.reorders = a.op == "Transpose";
}

// None when the two read the same shape. Else the pair from which the shapes went apart.
std::optional<size_t> Explainer::divergence_at(const Link& link) const {
  const auto [x, y] = operands(link);
  if (!model_.form().is_data(x) || !y.present()) return std::nullopt;
  const bool has_gap =
      std::ranges::any_of(pair().gaps, [&](size_t gap) { return alignment_.gaps[gap].link.model == link.model; });
  const bool same_count = !surely_different(x.shape.elements(), y.shape.elements());
  if (!surely_different(shape_read(model_, x), shape_read(other_, y)) && same_count) return std::nullopt;
  const std::vector<NodeId> reshapes = reshapes_before(other_, y);
  if (has_gap || std::ranges::any_of(reshapes, [&](NodeId step) { return other_.is_misfit(step); })) return kReported;
  // The reader of an old file puts a Flatten before some operators, under their own name.
  if (reshapes.size() == 1 && other_.graph()[reshapes[0]].outputs[0].hidden && !divergence_[x.term] &&
      !other_.is_mxnet())
    return std::nullopt;
  return divergence_[x.term].value_or(pair_);
}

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
    const Contrast contrast = {"shape", shape_read(model_, x).str(), shape_read(other_, y).str()};
    const std::string_view verb = ours().op == kOutput ? "gives" : "reads";
    std::vector<NodeId> steps = reshapes_before(model_, x), other_steps = reshapes_before(other_, y);
    const Pair& start = alignment_.pairs[*since];
    const Term &first = model_.form()[start.model], &second = other_.form()[start.other];
    const bool from_producer = since != pair_ && steps.empty() && other_steps.empty();

    Draft& draft =
        from_producer
            ? add("shape", first.steps, second.steps, "gives " + first.shape.str(), "gives " + second.shape.str())
            : add("shape", Steps(ours().steps).first(1), Steps(theirs().steps).first(1),
                  fmt::format("{} {}", verb, contrast.value), fmt::format("{} {}", verb, contrast.other_value));
    draft.finding.contrasts = {contrast};
    if (from_producer && telling_node(model_, first).op == telling_node(other_, second).op) {
      for (Contrast& cause :
           contrasts_of(telling_node(model_, first), telling_node(other_, second), {"axis", "axes", "keepdims"})) {
        draft.finding.message += fmt::format("; {} is {} against {}", cause.subject, cause.value, cause.other_value);
        draft.finding.contrasts.push_back(std::move(cause));
      }
    }
    also_blame(draft, Steps(steps).first(std::min<size_t>(steps.size(), 1)), other_steps);
    also_blame(draft, Steps(first.steps).first(1), Steps(second.steps).first(1));
    also_blame(draft, Steps(ours().steps).first(1), Steps(theirs().steps).first(1));
    draft.is_final = ours().op == kOutput;
    draft.proof = draft.is_final ? Proof::certain : ours().understood ? Proof::likely : Proof::none;
    draft.structural = true;
    draft.cause = since == pair_ ? fmt::format("shape of {} {}", y.source.node, y.source.index)
                                 : fmt::format("shape since {}", *since);
    return;
  }
}

void Explainer::explain_dtype() {
  const bool inherited = std::ranges::any_of(pair().links, [&](const Link& link) {
    const auto [x, y] = operands(link);
    return model_.form().is_data(x) && y.present() && model_.form()[x].dtype != other_.form()[y].dtype;
  });
  if (ours().op != "Cast" && (inherited || !pair().gaps.empty())) return;
  const Contrast contrast = {"dtype", std::string(name_of(ours().dtype.value())),
                             std::string(name_of(theirs().dtype.value()))};
  Draft& draft = add("dtype", ours().steps, theirs().steps, "gives " + contrast.value, "gives " + contrast.other_value);
  draft.finding.contrasts = {contrast};
  // A type that never reaches an output may change nothing.
  const auto dtypes = [](const Form& form) { return [&form](TermId output) { return form[output].dtype; }; };
  const Form &first = model_.form(), &second = other_.form();
  draft.is_final = !std::ranges::equal(first.outputs, second.outputs, {}, dtypes(first), dtypes(second));
  if (!draft.is_final) draft.proof = Proof::likely;
}

// Differences that ordinary input does not show.
void Explainer::explain_corners() {
  const Term &a = ours(), &b = theirs();
  if (!close(a.guard, b.guard, tolerance_of(DType::float32))) {
    const auto clipping = [](const Term& term) { return term.guard == 0 ? "unchecked" : "clipped"; };
    const bool indexes = a.op == "Gather";
    Draft& draft = add_contrasts("edge-case", a.steps, b.steps,
                                 {indexes ? Contrast{"its indices", clipping(a), clipping(b)}
                                          : Contrast{"epsilon", shortest_text(a.guard), shortest_text(b.guard)}});
    draft.finding.severity = Severity::warning;
    draft.finding.help =
        indexes ? "this shows only for an index that is negative or past the end, which ONNX wraps round or refuses"
                : "this shows only for input that is all but zero";
  }
  for (size_t i = 0; a.stages.size() == b.stages.size() && i < a.stages.size(); ++i) {
    const Node &first = model_.graph()[a.stages[i].node], &second = other_.graph()[b.stages[i].node];
    std::vector<Contrast> contrasts =
        first.op == second.op ? contrasts_of(first, second, {"epsilon"}) : std::vector<Contrast>();
    if (contrasts.empty() || first.op != "BatchNormalization") continue;
    const bool measured = a.stages[i].affine.is_known() && b.stages[i].affine.is_known();
    Draft& draft = add_contrasts(measured ? "edge-case" : "attribute", {&a.stages[i].node, 1}, {&b.stages[i].node, 1},
                                 std::move(contrasts));
    if (!measured) continue;
    draft.finding.severity = Severity::warning;
    draft.finding.help = "with these weights, the effect is within rounding";
  }
}

}  // namespace mxviz::diff
