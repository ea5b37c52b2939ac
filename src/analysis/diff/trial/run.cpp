#include "analysis/diff/trial/run.h"

#include <algorithm>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

// An operator that only picks among its inputs is exact in every runtime.
bool may_round(const Node& node) {
  static const std::set<std::string_view> kPicking = {"Abs",  "Clip", "Max",       "MaxPool",   "Min",          "Neg",
                                                      "Relu", "TopK", "ReduceMax", "ReduceMin", "GlobalMaxPool"};
  return !kPicking.contains(node.op) && !onnx_ops::only_moves_elements(node);
}

}  // namespace

Run::Run(const Setup& setup) : setup_(setup), crop_(setup.crop), work_left_(setup.most_work) {}

// A region reads the shapes that pins give it. A whole run has to take the models as they are.
const Facts& Run::facts(Which side) const {
  return setup_.region.is_whole ? model(side).true_facts() : model(side).facts();
}

// As without the crop.
std::optional<Ints> Run::true_dims(Which side, TensorRef tensor) const try {
  Ints dims = numbers_at(facts(side)[tensor].shape, setup_.sizes);
  const bool has_negative = std::ranges::any_of(dims, [](int64_t size) { return size < 0; });
  if (has_negative) return std::nullopt;
  return dims;
} catch (const Fault&) {
  return std::nullopt;
}

CroppedAxes Run::cropped_axes(Which side, TensorRef tensor, const Array& value) const {
  const std::optional<Ints> dims = true_dims(side, tensor);
  if (!dims || dims->size() != value.dims().size()) throw Fault("shape", "what was cropped is not known");

  CroppedAxes axes(dims->size());
  for (size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = (*dims)[axis] != value.dims()[axis];
  return axes;
}

bool Run::is_cropped(Which side, TensorRef tensor) {
  return setup_.crop != Crop::Kind::none && true_dims(side, tensor) != value(side, tensor)->dims();
}

void Run::compute_all() {
  for (const Which side : kBothSides) {
    const Graph& graph = model(side).graph();
    for (NodeId step = 0; step < graph.size(); ++step) {
      if (!graph[step].is_variable() && !graph[step].outputs.empty()) value(side, {step});
    }
  }
}

const Array* Run::value(Lane lane, TensorRef tensor, int depth) {
  if (const std::optional<Array>& constant = facts(lane.side)[tensor].value) return &*constant;

  Values& values = values_in(lane);
  if (!values.contains(tensor)) {
    std::optional<Array> result;
    try {
      result = new_value(lane, tensor, depth);
    } catch (const Fault&) {
      result.reset();  // a size that is not known, or that overflows
    }
    values[tensor] = std::move(result);
  }
  const std::optional<Array>& known = values.at(tensor);
  return known ? &*known : nullptr;
}

std::optional<Array> Run::new_value(Lane lane, TensorRef tensor, int depth) {
  const Which side = lane.side;
  if (std::optional<Array> sizes = known_sizes(side, tensor)) return sizes;

  const TermId term = setup_.tensors.term_of(side, tensor);
  const bool is_variable = model(side).graph()[tensor.node].is_variable();
  const bool is_in_region = setup_.region.is_whole || setup_.region.terms[side].contains(term);
  if (!lane.is_upstream && !is_variable && is_in_region) return computed(lane, tensor, depth);

  const TensorRef shared = setup_.tensors.shared_tensor(side, tensor);
  if (lane.is_upstream && shared == tensor) return upstream_value(tensor, depth);
  // Upstream, the depth counts from the edge of the region.
  if (shared.present()) return taken_from_upstream(side, tensor, shared, lane.is_upstream ? depth : 0);
  if (!is_variable) return computed(lane, tensor, depth);

  // An input that only one side has. In a model that lacks weights, it may well be one of those.
  const Form& form = model(side).form();
  const bool is_surely_input = term != kNoTerm && form[term].op == kInput && form.absent_weights == 0;
  return is_surely_input ? random_value(side, tensor) : std::nullopt;
}

// A tensor such as the result of Shape has the true sizes, also where the data is cropped.
std::optional<Array> Run::known_sizes(Which side, TensorRef tensor) const {
  const TensorFacts& known = facts(side)[tensor];
  if (!known.elements || !known.dtype) return std::nullopt;
  const std::optional<Ints> dims = known.shape.numbers();
  if (!dims || !is_printable(Shape(*known.elements))) return std::nullopt;
  return Array::of_integers(*known.dtype, *dims, numbers_at(*known.elements, setup_.sizes));
}

// `tensor` has the elements of `shared`, but may have another shape or another float type.
std::optional<Array> Run::taken_from_upstream(Which side, TensorRef tensor, TensorRef shared, int depth) {
  const Array* const upstream = value(kUpstream, shared, depth);
  const MaybeDType dtype = facts(side)[tensor].dtype;
  if (!upstream || !dtype) return std::nullopt;
  const bool are_floats = is_float(*dtype) && is_float(upstream->dtype());
  if (dtype != upstream->dtype() && !are_floats) return std::nullopt;

  Array array = onnx_ops::converted(*upstream, *dtype);
  const std::optional<Ints> dims = true_dims(side, tensor);
  if (dims == true_dims(Which::ours, shared)) return array;
  if (!dims) return std::nullopt;
  return array.reshaped(*dims);
}

// Tensors that go into a region often depend on each other, as x and Relu(x) do, and random numbers for each would not.
// So the random numbers go in a few steps earlier, or at the last layer.
std::optional<Array> Run::upstream_value(TensorRef tensor, int depth) {
  constexpr int kStepsUpstream = 4;
  const Term& term = model(Which::ours).form()[setup_.tensors.term_of(Which::ours, tensor)];
  if (term.op == kInput) return random_value(Which::ours, tensor);
  if (!term.is_layer() && depth < kStepsUpstream) {
    if (std::optional<Array> result = computed(kUpstream, tensor, depth)) return result;
  }

  // Whole numbers that the model computes are sizes or indices, which cannot be just anything.
  const MaybeDType dtype = facts(Which::ours)[tensor].dtype;
  if (!dtype || is_integer(*dtype)) return std::nullopt;
  return random_value(Which::ours, tensor);
}

std::optional<Run::Inputs> Run::input_values(Lane lane, const Node& node, int depth) {
  Inputs inputs(node.inputs.size());
  for (size_t place = 0; place < inputs.size(); ++place) {
    if (!node.inputs[place].present()) continue;
    inputs[place] = value(lane, node.inputs[place], depth);
    if (!inputs[place]) return std::nullopt;
  }
  return inputs;
}

std::optional<Array> Run::computed(Lane lane, TensorRef tensor, int depth) {
  constexpr int kDeepest = 200;  // calls inside each other
  const NodeId step = tensor.node;
  const Node& node = model(lane.side).graph()[step];
  if (depth > kDeepest || !node.rule) return std::nullopt;

  const std::optional<Inputs> inputs = input_values(lane, node, depth + 1);
  if (!inputs) return std::nullopt;
  std::optional<std::vector<Array>> results = onnx_ops::evaluate(node, *inputs, work_left_);
  if (!results) return std::nullopt;
  const bool suits_crop = setup_.crop == Crop::Kind::none || fit_crop_to(lane.side, step, *inputs, results->front());
  if (!suits_crop) return std::nullopt;

  const bool shakes = setup_.shaking != 0 && may_round(node);
  for (uint32_t index = 0; index < results->size(); ++index) {
    Array& result = (*results)[index];
    if (shakes) result = shaken(result, setup_.shaking, step);
    if (index != tensor.index) values_in(lane).try_emplace({step, index}, result);
  }
  return (*results)[tensor.index];
}

// Tells the crop of a step that was run. False if its result cannot stand for that on the whole.
bool Run::fit_crop_to(Which side, NodeId step, const Inputs& inputs, const Array& result) {
  const Node& node = model(side).graph()[step];
  std::vector<CroppedAxes> input_axes(inputs.size());
  for (size_t place = 0; place < inputs.size(); ++place) {
    if (inputs[place]) input_axes[place] = cropped_axes(side, node.inputs[place], *inputs[place]);
  }
  const auto has_any = [](const CroppedAxes& axes) { return std::ranges::count(axes, true) > 0; };
  if (std::ranges::none_of(input_axes, has_any)) return true;

  const CroppedAxes result_axes = cropped_axes(side, {step}, result);
  if (!Crop::suits(node, input_axes, result_axes)) return false;
  const Array* const data = inputs[0];
  if (data && !Crop::keeps_windows(node, true_dims(side, node.inputs[0]).value(), data->dims())) return false;

  const bool is_added = crop_.add_step(node, input_axes, result_axes);
  if (is_added) crop_.remember(true_dims(side, {step}).value(), result.dims());
  return is_added;
}

std::optional<Array> Run::random_value(Which side, TensorRef tensor) {
  constexpr double kWorkPerElement = 16;
  const std::optional<Ints> dims = true_dims(side, tensor);
  const MaybeDType dtype = facts(side)[tensor].dtype;
  if (!dims || !dtype) return std::nullopt;

  const Ints cropped = crop_.applied_to(*dims);
  const double work = kWorkPerElement * static_cast<double>(onnx_ops::count_of(cropped));
  if (work > work_left_) return std::nullopt;
  work_left_ -= work;

  const Range possible = model(side).form()[setup_.tensors.term_of(side, tensor)].range;
  const uint64_t seed = 2 * std::hash<TensorRef>()(tensor) + static_cast<uint64_t>(side);
  return random_array(setup_.sampling, *dtype, cropped, possible, seed);
}

}  // namespace mxviz::diff
