#include "analysis/diff/trial/run.h"

#include <algorithm>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

constexpr int kDeepest = 200;  // calls inside each other
// Tensors that go into a region are often made of one another, as x and Relu(x) are. So numbers are drawn a few steps
// earlier, or at the last layer.
constexpr int kLeadInSteps = 4;
constexpr double kStepsPerDrawnElement = 16;

// The others pick among their inputs, which every runtime does exactly.
bool rounds(const Node& node) {
  static const std::set<std::string_view> kPicking = {"Abs",  "Clip", "Max",       "MaxPool",   "Min",          "Neg",
                                                      "Relu", "TopK", "ReduceMax", "ReduceMin", "GlobalMaxPool"};
  return !kPicking.contains(node.op) && !onnx_ops::only_moves_elements(node);
}

}  // namespace

Run::Run(const Setup& setup) : setup_(setup), crop_(setup.crop), steps_left_(setup.most_steps) {}

const Facts& Run::facts(size_t table) const {
  const Side& side = setup_.anchors.side(side_of(table));
  return setup_.region.is_whole ? side.true_facts() : side.facts();
}

std::optional<Ints> Run::true_dims(size_t table, TensorRef tensor) const try {
  const Ints dims = numbers_at(facts(table)[tensor].shape, setup_.sizes);
  const bool is_possible = std::ranges::all_of(dims, [](int64_t size) { return size >= 0; });
  return is_possible ? std::optional(dims) : std::nullopt;
} catch (const Fault&) {
  return std::nullopt;
}

size_t Run::cropped_axes(size_t table, TensorRef tensor, const Array& value) const {
  if (setup_.crop == Crop::Kind::none) return 0;
  const std::optional<Ints> dims = true_dims(table, tensor);
  if (!dims || dims->size() != value.dims().size()) throw Fault("shape", "what was cropped is not known");
  size_t count = 0;
  for (size_t axis = 0; axis < dims->size(); ++axis) count += (*dims)[axis] != value.dims()[axis] ? 1 : 0;
  return count;
}

bool Run::is_cropped(size_t which, TensorRef tensor) {
  return setup_.crop != Crop::Kind::none && true_dims(which, tensor) != value(which, tensor)->dims();
}

void Run::compute_all() {
  for (const size_t which : {kModel, kOther}) {
    const Graph& graph = setup_.anchors.side(which).graph();
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (!graph[id].is_variable() && !graph[id].outputs.empty()) value(which, {id});
    }
  }
}

const Array* Run::value(size_t table, TensorRef tensor, int depth) {
  if (const std::optional<Array>& constant = facts(table)[tensor].value) return &*constant;
  if (!tables_[table].contains(tensor)) {
    std::optional<Array> result;
    try {
      result = found(table, tensor, depth);
    } catch (const Fault&) {
      result.reset();  // a size that is not known, or that overflows
    }
    tables_[table][tensor] = std::move(result);
  }
  const std::optional<Array>& known = tables_[table].at(tensor);
  return known ? &*known : nullptr;
}

std::optional<Array> Run::found(size_t table, TensorRef tensor, int depth) {
  const size_t which = side_of(table);
  const Side& side = setup_.anchors.side(which);
  const TensorFacts& known = facts(table)[tensor];
  if (known.elements && known.dtype && known.shape.numbers() && is_printable(Shape(*known.elements))) {
    return Array::of_integers(*known.dtype, *known.shape.numbers(), numbers_at(*known.elements, setup_.sizes));
  }
  const TermId term = setup_.anchors.term_of(which, tensor);
  const bool is_variable = side.graph()[tensor.node].is_variable();
  const bool is_own =
      table != kLeadIn && !is_variable && (setup_.region.is_whole || setup_.region.terms[which].contains(term));
  const TensorRef source = is_own ? TensorRef{} : setup_.anchors.shared(which, tensor);
  if (table == kLeadIn && source == tensor) return lead_in(tensor, depth);
  if (source.present()) return handed_over(table, tensor, source, table == kLeadIn ? depth : 0);
  if (!is_variable) return computed(table, tensor, depth);
  // An input that only one side has. In a model that lacks weights, it may well be one of those.
  const bool is_input = term != kNoTerm && side.form()[term].op == kInput && side.form().absent_weights == 0;
  return is_input ? made_up(which, tensor) : std::nullopt;
}

// The same elements may have another shape here, or another float type.
std::optional<Array> Run::handed_over(size_t table, TensorRef tensor, TensorRef source, int depth) {
  const Array* const shared = value(kLeadIn, source, depth);
  const MaybeDType dtype = facts(table)[tensor].dtype;
  if (!shared || !dtype || (dtype != shared->dtype() && !(is_float(*dtype) && is_float(shared->dtype())))) {
    return std::nullopt;
  }
  Array array = onnx_ops::converted(*shared, *dtype);
  const std::optional<Ints> dims = true_dims(table, tensor);
  if (dims == true_dims(kLeadIn, source)) return array;
  return dims ? std::optional(array.reshaped(*dims)) : std::nullopt;
}

std::optional<Array> Run::lead_in(TensorRef tensor, int depth) {
  const Term& term = setup_.anchors.side(kModel).form()[setup_.anchors.term_of(kModel, tensor)];
  if (term.op == kInput) return made_up(kModel, tensor);
  if (!term.is_layer() && depth < kLeadInSteps) {
    if (std::optional<Array> result = computed(kLeadIn, tensor, depth)) return result;
  }
  // Whole numbers that were computed are sizes or indices, which cannot be just anything.
  const MaybeDType dtype = facts(kModel)[tensor].dtype;
  return dtype && !is_integer(*dtype) ? made_up(kModel, tensor) : std::nullopt;
}

std::optional<Array> Run::computed(size_t table, TensorRef tensor, int depth) {
  const Node& node = setup_.anchors.side(side_of(table)).graph()[tensor.node];
  if (depth > kDeepest || !node.rule) return std::nullopt;
  std::vector<const Array*> inputs(node.inputs.size());
  size_t cropped_before = 0;
  for (size_t place = 0; place < inputs.size(); ++place) {
    if (!node.inputs[place].present()) continue;
    inputs[place] = value(table, node.inputs[place], depth + 1);
    if (!inputs[place]) return std::nullopt;
    cropped_before = std::max(cropped_before, cropped_axes(table, node.inputs[place], *inputs[place]));
  }
  std::optional<std::vector<Array>> results = onnx_ops::evaluate(node, inputs, steps_left_);
  if (!results) return std::nullopt;
  if (cropped_before > 0) {
    if (!Crop::is_faithful(node, cropped_before, cropped_axes(table, {tensor.node}, results->front()))) {
      return std::nullopt;
    }
    const TensorRef data = node.inputs[0];
    if (data.present() && !Crop::keeps_windows(node, true_dims(table, data).value(), inputs[0]->dims()))
      return std::nullopt;
    crop_.remember(true_dims(table, {tensor.node}).value(), results->front().dims());
  }
  for (uint32_t index = 0; index < results->size(); ++index) {
    Array& result = (*results)[index];
    if (setup_.shaking != 0 && rounds(node)) result = shaken(result, setup_.shaking, tensor.node);
    if (index != tensor.index) tables_[table].try_emplace({tensor.node, index}, result);
  }
  return (*results)[tensor.index];
}

std::optional<Array> Run::made_up(size_t table, TensorRef tensor) {
  const std::optional<Ints> dims = true_dims(table, tensor);
  const MaybeDType dtype = facts(table)[tensor].dtype;
  if (!dims || !dtype) return std::nullopt;
  const Ints cropped = crop_.applied_to(*dims);
  const double steps = kStepsPerDrawnElement * static_cast<double>(onnx_ops::count_of(cropped));
  if (steps > steps_left_) return std::nullopt;
  steps_left_ -= steps;
  const Range possible = setup_.anchors.side(table).form()[setup_.anchors.term_of(table, tensor)].range;
  const uint64_t seed = 2 * std::hash<TensorRef>()(tensor) + table;
  return drawn(setup_.draw, *dtype, cropped, possible, seed);
}

}  // namespace mxviz::diff
