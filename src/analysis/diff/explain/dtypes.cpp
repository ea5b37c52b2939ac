// Results of another type, and models of which only one is quantized or computes in floats of 16 bits.
#include <algorithm>

#include "analysis/diff/explain/focus.h"

namespace mxviz::diff {
namespace {

DType result_type(const Term& term) {
  return term.op == "Cast" && term.narrowest ? *term.narrowest : term.dtype.value();
}

bool reads_other_dtype(const Focus& here) {
  const Form& model = here.form(Which::ours);
  const Form& other = here.form(Which::theirs);
  return std::ranges::any_of(here.pair.links, [&](const Link& link) {
    const auto [ours, theirs] = here.operands(link);
    if (!model.is_data(ours) || !theirs.present()) return false;
    const bool are_floats = ours.is_real() && theirs.is_real();  // a cast between floats is no term, and may lie here
    return !are_floats && model[ours].dtype != other[theirs].dtype;
  });
}

bool has_other_output_type(const Form& model, const Form& other) {
  const auto same_type = [&](TermId ours, TermId theirs) { return model[ours].dtype == other[theirs].dtype; };
  return !std::ranges::equal(model.outputs, other.outputs, same_type);
}

// By node: it rounds to 8 bits, or computes with the result.
std::vector<bool> quantised_nodes(const Analysis& given) {
  std::vector<bool> is_quantised(given.graph.size());
  const auto has_8_bits = [&](TensorRef tensor) {
    return given.facts[tensor].dtype == DType::int8 || given.facts[tensor].dtype == DType::uint8;
  };
  const auto was_rounded = [&](TensorRef tensor) {
    return tensor.present() && is_quantised[tensor.node] && has_8_bits(tensor);
  };
  for (NodeId id = 0; id < is_quantised.size(); ++id) {
    const Node& node = given.graph[id];
    const bool is_integer_layer = node.family == Family::layer && std::ranges::any_of(node.inputs, has_8_bits);
    is_quantised[id] =
        node.family == Family::quantisation || is_integer_layer || std::ranges::any_of(node.inputs, was_rounded);
  }
  return is_quantised;
}

// The main step of each term in the pair's mismatches, and then its own.
std::vector<NodeId> main_steps_up_to(const Focus& here, Which side) {
  std::vector<NodeId> steps;
  for (const size_t index : here.pair.mismatches) {
    const Mismatch& mismatch = here.models.alignment.mismatches[index];
    for (const TermId id : term_ids(mismatch)[side]) steps.push_back(here.form(side)[id].steps.front());
  }
  steps.push_back(here.terms[side].steps.front());
  return steps;
}

NodeId first_half_precision_step(const Side& side) {
  const std::vector<bool> has_halves = half_precision_nodes(side.graph(), side.facts());
  const auto last = static_cast<NodeId>(has_halves.size() - 1);
  for (NodeId step = 0; step < last; ++step) {
    if (has_halves[step] && !side.graph()[step].is_variable()) return step;
  }
  return last;
}

}  // namespace

// Only where the types first differ: after a Cast to int32 for one to int64, all that follows differs too.
void explain_dtype(const Focus& here) {
  const bool may_come_from_before = !here.pair.mismatches.empty() || reads_other_dtype(here);
  if (may_come_from_before && here.terms.ours.op != "Cast") return;
  here.add(OtherDtype{.dtypes = {result_type(here.terms.ours), result_type(here.terms.theirs)},
                      .at_output = has_other_output_type(here.form(Which::ours), here.form(Which::theirs))});
}

// Where only one side is quantized, all its weights and scales differ. That is one fault, not one for each layer.
std::vector<bool> explain_quantisation(Explanation& explanation) {
  const Aligned& models = explanation.models;
  std::vector<bool> is_explained(models.alignment.pairs.size());
  const Both<std::vector<bool>> is_quantised = {quantised_nodes(models.sides.ours.given()),
                                                quantised_nodes(models.sides.theirs.given())};
  const auto has_any = [&](Which side) { return std::ranges::count(is_quantised[side], true) > 0; };
  if (has_any(Which::ours) == has_any(Which::theirs)) return is_explained;

  const Which side = theirs_if(has_any(Which::theirs));
  const auto is_quantised_node = [&](NodeId id) { return is_quantised[side][id]; };
  for (size_t index = 0; index < is_explained.size(); ++index) {
    const Focus here(explanation, index);
    if (here.pair.is_clean()) continue;
    const Both<std::vector<NodeId>> steps = {main_steps_up_to(here, Which::ours),
                                             main_steps_up_to(here, Which::theirs)};
    if (std::ranges::none_of(models.sides[side].origins(steps[side]), is_quantised_node)) continue;

    here.add(Quantised{side}, {steps.ours, steps.theirs}).root = {Root::Kind::quantisation};
    is_explained[index] = true;
  }
  return is_explained;
}

// It shows at an output, and is blamed on the first pair at which only that side has a result of 16 bits.
void explain_half_precision(Explanation& explanation) {
  const Aligned& models = explanation.models;
  const std::vector<Pair>& pairs = models.alignment.pairs;
  const auto differs_only_inside = [](const Pair& pair) { return pair.aspects.precision && !pair.aspects.dtype; };
  const auto output = std::ranges::find_if(pairs, differs_only_inside);
  if (output == pairs.end()) return;

  const Which side = theirs_if(models.terms(*output).theirs.has_half_precision);
  const auto only_that_side_has_halves = [&](const Pair& pair) {
    const Both<const Term&> terms = models.terms(pair);
    return is_half(terms[side].narrowest) && !is_half(terms[opposite(side)].narrowest);
  };
  const Focus here(explanation, std::find_if(pairs.begin(), output, only_that_side_has_halves) - pairs.begin());

  const NodeId first_step = first_half_precision_step(models.sides[side]);  // most often a Cast, which is no term
  here.add(HalfPrecision{side}, both_with(side, Steps(&first_step, 1), here.all_steps()[opposite(side)].last(1)));
}

}  // namespace mxviz::diff
