// One operator with other attributes. The terms say whether any matter; the values shown are those that the files have.
#include <algorithm>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

OtherSlice::Cut cut_of(const Term& slice) {
  return {.start = slice.sizes[0],
          .count = slice.sizes[1],
          .of = slice.operands[0].shape[1],
          .step = *find_value<int64_t>(slice.attributes, "step")};
}

Ints axis_order_of(const Term& term) {
  const Ints* order = find_value<Ints>(term.attributes, "perm");
  return order ? *order : Ints();
}

// A reduction or a softmax.
bool works_along_axes(const Term& term) { return term.understood && find(term.attributes, "axes"); }

// The term has its axes merged with their neighbours: its axis 1 of 2×12 is the axes 1 and 2 of the `shape` 2×3×4.
std::optional<Ints> axes_in(const Shape& shape, const Term& term) {
  const Shape& merged = term.operands[0].shape;
  Ints axes;
  for (const int64_t axis : *find_value<Ints>(term.attributes, "axes")) {
    const std::optional<Ints> run = axes_of_run(shape, merged[axis], merged.from(axis + 1).elements());
    if (!run) return std::nullopt;
    axes.insert(axes.end(), run->begin(), run->end());
  }
  return axes;
}

std::optional<OtherAxes> other_axes(const Focus& here) {
  const Shape shape = shape_read(here.sides.ours, here.terms.ours.operands[0]);
  const std::optional<Ints> ours = axes_in(shape, here.terms.ours);
  const std::optional<Ints> theirs = axes_in(shape, here.terms.theirs);
  if (!ours || !theirs || ours == theirs) return std::nullopt;
  return OtherAxes{shape, {*ours, *theirs}};
}

// The attributes of the steps that may be why the terms differ: those that differ in the terms, and those that the
// normal form turns into shapes and sizes.
Settings settings_in_files(const Term& term, Both<const Node&> steps, const Settings& of_terms) {
  if (steps.ours.op != steps.theirs.op) return {};

  std::vector<std::string> names = {"axis", "axes", "perm", "mode", "blocksize", "coordinate_transformation_mode"};
  if (term.op == "Resize") names.emplace_back("nearest_mode");
  if (of_terms.empty()) names.insert(names.end(), {"ceil_mode", "pads", "output_padding"});
  for (const Setting& setting : of_terms) names.push_back(setting.name);
  return settings_of(steps.ours.attributes, steps.theirs.attributes, names);
}

// For an operator that has no normal form. A float or a mode can be written in one way, but axis -1 may be axis 1.
bool has_one_spelling(const Setting& setting) {
  if (!setting.values.theirs) return false;
  const bool is_real = setting.values.ours && std::holds_alternative<double>(setting.values.ours->value);
  return setting.name == "mode" || (is_real && setting.name != "seed");
}

bool is_decisive(const Term& term, Both<const Node&> steps, const Settings& of_terms, bool gives_other_shape) {
  if (!term.understood) return steps.ours.rule && steps.theirs.rule && std::ranges::any_of(of_terms, has_one_spelling);

  // Other axes may only make up for a Transpose or a Reshape nearby.
  const bool is_about_axes = works_along_axes(term) || term.op == "Transpose" || term.op == "Expand";
  return !is_about_axes && (gives_other_shape || !of_terms.empty());
}

}  // namespace

const Node& step_with_attributes(const Side& side, const Term& term) {
  for (const NodeId step : term.steps) {
    if (!side.graph()[step].attributes.empty()) return side.graph()[step];
  }
  return side.graph()[term.steps.front()];
}

std::optional<Ints> axes_of_run(const Shape& shape, const Dim& count, const Dim& inner) {
  if (!shape.has_rank()) return std::nullopt;

  // From the last axis back: first past the inner elements, then through the run.
  int64_t axis = shape.rank();
  while (axis > 0 && shape.from(axis).elements() != inner) --axis;
  Ints axes;
  for (; axis > 0 && shape.from(axis).elements() != inner * count; --axis) {
    if (shape[axis - 1] != 1) axes.insert(axes.begin(), axis - 1);
  }
  if (axes.empty() || shape.from(axis).elements() != inner * count) return std::nullopt;
  return axes;
}

Cause cause_in_attributes(const Focus& here) {
  const auto& [ours, theirs] = here.terms;
  if (ours.understood && ours.op == "Slice") return OtherSlice{{cut_of(ours), cut_of(theirs)}};

  const Both<const Node&> steps = {step_with_attributes(here.sides.ours, ours),
                                   step_with_attributes(here.sides.theirs, theirs)};
  const Settings of_terms = settings_of(ours.attributes, theirs.attributes);
  OtherSettings cause{.settings = settings_in_files(ours, steps, of_terms)};
  if (cause.settings.empty() && works_along_axes(ours)) {
    if (const std::optional<OtherAxes> axes = other_axes(here)) return *axes;
  }

  // The attributes of these terms speak of merged axes, which the user has never seen.
  const bool has_own_attributes = works_along_axes(ours) || ours.op == "Resize" || ours.op == "Transpose";
  if (cause.settings.empty() && !has_own_attributes) cause.settings = of_terms;
  if (here.pair.aspects.sizes && surely_different(ours.shape, theirs.shape)) cause.results = {ours.shape, theirs.shape};
  if (cause.settings.empty() && !cause.results) {
    return OtherView{.shapes = {operand_at(ours, 0).shape, operand_at(theirs, 0).shape},
                     .orders = {axis_order_of(ours), axis_order_of(theirs)}};
  }

  cause.is_decisive = is_decisive(ours, steps, of_terms, cause.results.has_value());
  return cause;
}

}  // namespace mxviz::diff
