#include "analysis/onnx_import/upgrade.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/diag/letter_case.h"
#include "base/graph/emitter.h"
#include "formats/onnx_io/versions.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::onnx_import {
namespace {

using onnx_ops::ints_of;

// These have no effect on inference. The last two count only for 8-bit floats, and what makes those is unknown anyway.
constexpr std::string_view kIdleAttributes[] = {"consumed_inputs", "is_test", "output_sequence", "saturate",
                                                "round_mode"};

// Whether the result may be of a type that mxviz has no form for.
bool makes_foreign_type(const PartialGraph& partial, const Node& node) {
  for (const char* name : {"to", "dtype", "output_dtype"}) {
    const auto* code = find_value<int64_t>(node.attributes, name);
    if (!code || onnx_ops::dtype_of_onnx_code(*code)) continue;
    if (*code < 1 || *code > onnx_io::kLastTypeCode)
      throw Fault("attribute", fmt::format("{} is {}, which is no type", name, *code));
    return true;
  }
  const size_t example = node.op == "CastLike" ? 1 : 2;
  const bool rounds = find(node.attributes, "saturate") || find(node.attributes, "round_mode");
  return rounds && example < node.inputs.size() && node.inputs[example].present() &&
         !partial.facts(node.inputs[example]).dtype;
}

// Of a value other than 0 and 1, some runtimes make true and others false.
bool has_odd_flag(const Node& node) {
  constexpr std::string_view kFlags[] = {
      "align_corners",        "allowzero",         "antialias", "ceil_mode",     "count_include_pad",
      "exclude_outside",      "input_forget",      "keepdims",  "largest",       "layout",
      "noop_with_empty_axes", "select_last_index", "sorted",    "training_mode", "upper"};
  return std::ranges::any_of(kFlags, [&](std::string_view name) {
    const auto* value = find_value<int64_t>(node.attributes, name);
    return value && *value != 0 && *value != 1;
  });
}

// ONNX Runtime allows this in a reduction and in Squeeze, and the specification does not say what it means.
bool repeats_an_axis(const PartialGraph& partial, const Node& node) {
  if (node.op != "Squeeze" && !node.op.starts_with("Reduce")) return false;
  const Shape& data = partial.facts(node.inputs.front()).shape;
  const Ints axes = node.inputs.size() > 1 ? onnx_ops::integers_of(partial.facts(node.inputs[1])).value_or(Ints())
                                           : ints_of(node, "axes");
  std::set<int64_t> distinct;
  for (const int64_t axis : axes) distinct.insert(axis < 0 && data.has_rank() ? axis + data.rank() : axis);
  return distinct.size() < axes.size();
}

bool asks_for_training(const Node& node, int64_t opset) {
  if (const auto* is_test = find_value<int64_t>(node.attributes, "is_test"); is_test && *is_test == 0) return true;
  if (node.outputs.size() == 1) return false;
  return (node.op == "BatchNormalization" && opset < 14) ||
         (node.op == "Dropout" && opset < onnx_io::kDefinedMaskOpset);
}

int64_t take_int(Node& node, std::string_view name, int64_t fallback) {
  const int64_t value = find(node.attributes, name) ? onnx_ops::int_of(node, name) : fallback;
  unset(node.attributes, name);
  return value;
}

void set_input(Node& node, size_t index, TensorRef tensor) {
  node.inputs.resize(std::max(node.inputs.size(), index + 1));
  node.inputs[index] = tensor;
}

Array moved_value(const onnx_io::MovedAttribute& moved, const AttributeValue& value, DType data) {
  using Form = onnx_io::MovedAttribute::Form;
  if (const auto* number = std::get_if<double>(&value); number && moved.form != Form::int64_list) {
    return Array::of_numbers(moved.form == Form::scalar_like_data ? data : DType::float32, {}, {number, 1});
  }
  if (const auto* numbers = std::get_if<std::vector<double>>(&value); numbers && moved.form == Form::float32_list) {
    return Array::of_numbers(DType::float32, {std::ssize(*numbers)}, *numbers);
  }
  if (const auto* single = std::get_if<int64_t>(&value); single && moved.op == "TopK") {
    return Array::of_integers(DType::int64, {1}, {single, 1});
  }
  if (const auto* list = std::get_if<Ints>(&value); list && moved.form == Form::int64_list) {
    return Array::of_integers(DType::int64, {std::ssize(*list)}, *list);
  }
  throw Fault("attribute", fmt::format("'{}' cannot be {}", moved.attribute, to_text(value)));
}

void move_attributes_to_inputs(PartialGraph& partial, Node& node, int64_t opset) {
  for (const onnx_io::MovedAttribute& moved : onnx_io::kMovedAttributes) {
    if (moved.op != node.op || moved.since <= opset) continue;
    const Attribute* attribute = find(node.attributes, moved.attribute);
    if (!attribute) continue;
    const MaybeDType data = partial.facts(node.inputs.front()).dtype;
    TensorRef input =
        partial.constant(node, moved.attribute, moved_value(moved, attribute->value, data.value_or(DType::float32)));
    if (!data && moved.form == onnx_io::MovedAttribute::Form::scalar_like_data) {
      input = partial.helper(node, "CastLike", {input, node.inputs.front()});
    }
    set_input(node, moved.input, input);
    unset(node.attributes, moved.attribute);
  }
}

// Before opset 7, the second operand could line up with any axis of the first.
Upgrade align_second_input(PartialGraph& partial, Node& node, int64_t axis) {
  const Shape first = partial.facts(node.inputs.front()).shape;
  const Shape second = partial.facts(node.inputs.back()).shape;
  if (second.elements() == Dim(1)) return Upgrade::done;
  if (!first.has_rank() || !second.has_rank()) return Upgrade::impossible;
  Ints added(std::max<int64_t>(first.rank() - first.axis(axis) - second.rank(), 0));
  std::iota(added.begin(), added.end(), second.rank());
  if (!added.empty()) {
    node.inputs.back() = partial.helper(node, "Unsqueeze", {node.inputs.back(), partial.ints(node, "axes", added)});
  }
  return Upgrade::done;
}

Upgrade from_merging_softmax(PartialGraph& partial, Node& node) {
  const bool is_default = !find(node.attributes, "axis");
  const int64_t axis = take_int(node, "axis", 1);
  const Shape data = partial.facts(node.inputs.front()).shape;
  const bool is_last = axis == -1 || (data.has_rank() && data.axis(axis) == data.rank() - 1);
  node.attributes.emplace_back("axis", is_last ? axis : 1, is_default);
  if (is_last) return Upgrade::done;
  node.inputs.front() = partial.helper(node, "Flatten", {node.inputs.front()}, {{"axis", axis}});
  return Upgrade::flattened;
}

// Upsample, and the first Resize, which had only scales.
Upgrade from_scaling(PartialGraph& partial, Node& node) {
  if (node.inputs.size() != 2) throw Fault("wiring", "it needs scales");
  const std::optional<Array>& scales = partial.facts(node.inputs[1]).value;
  const auto* mode = find_value<std::string>(node.attributes, "mode");
  if (mode && *mode != "nearest") {
    if (*mode == "bilinear") set(node.attributes, {"mode", "linear"});
  } else {
    // The nearest element is the one below when enlarging, and the one above when shrinking.
    if (!scales && node.op == "Resize") return Upgrade::impossible;  // Upsample can only enlarge
    const auto any_scale = [&](auto test) { return scales && std::ranges::any_of(scales->numbers(), test); };
    const bool shrinks = any_scale([](double scale) { return scale < 1; });
    if (shrinks && any_scale([](double scale) { return scale > 1; })) return Upgrade::impossible;
    set(node.attributes, {"nearest_mode", shrinks ? "ceil" : "floor"});
  }
  set(node.attributes, {"coordinate_transformation_mode", "asymmetric"});
  node.op = "Resize";
  node.inputs.insert(node.inputs.begin() + 1, TensorRef{});
  return Upgrade::done;
}

void drop_idle_settings(const PartialGraph& partial, Node& node) {
  const auto* mode = find_value<std::string>(node.attributes, "mode");
  if (mode && *mode != "nearest") unset(node.attributes, "nearest_mode");
  for (TensorRef& input : std::span(node.inputs).subspan(1)) {
    if (partial.facts(input).shape.elements() == Dim(0)) input = {};
  }
}

// The experimental Crop, which MXNet's exporter writes.
Upgrade from_crop(PartialGraph& partial, Node& node) {
  const Ints border = ints_of(node, "border");  // left, top, right, bottom
  const Ints size = ints_of(node, "scale");
  if (border.size() != 4 || (!size.empty() && size.size() != 2)) return Upgrade::impossible;
  const auto end = [&](size_t axis) {
    if (!size.empty()) return (Dim(border[1 - axis]) + size[axis]).number();
    return border[3 - axis] == 0 ? INT64_MAX : (-Dim(border[3 - axis])).number();
  };
  node.inputs = {node.inputs.front(), partial.ints(node, "starts", {border[1], border[0]}),
                 partial.ints(node, "ends", {end(0), end(1)}), partial.ints(node, "axes", {2, 3})};
  node.op = "Slice";
  node.attributes.clear();
  return Upgrade::done;
}

void from_named_type(Node& node) {
  const auto* given = find_value<std::string>(node.attributes, "to");
  if (!given) return;
  if (const MaybeDType dtype = onnx_ops::dtype_of_onnx_name(lower_case(*given)))
    set(node.attributes, {"to", onnx_code_of(*dtype)});
}

Upgrade from_axes_input(const PartialGraph& partial, Node& node) {
  const std::optional<Ints> axes = node.inputs.size() > 1 && node.inputs[1].present()
                                       ? onnx_ops::integers_of(partial.facts(node.inputs[1]))
                                       : Ints{};
  if (!axes) return Upgrade::impossible;
  if (node.inputs.size() > 1 && surely_different(partial.facts(node.inputs[1]).shape, Shape::of_rank(1))) {
    throw Fault("shape", "the input 'axes' must be a list, with one axis");
  }
  if (take_int(node, "noop_with_empty_axes", 0) != 0 && axes->empty()) return Upgrade::impossible;
  node.inputs.resize(1);
  if (!axes->empty()) set(node.attributes, {"axes", *axes});
  return Upgrade::done;
}

// The attribute stays only where it may mean a shorter last part.
void from_counted_split(const PartialGraph& partial, Node& node) {
  const auto* count = find_value<int64_t>(node.attributes, "num_outputs");
  if (!count) return;
  if (*count != std::ssize(node.outputs)) {
    throw Fault("attribute", fmt::format("num_outputs is {}, but there are {} outputs", *count, node.outputs.size()));
  }
  const Shape& data = partial.facts(node.inputs.front()).shape;
  const auto* axis = find_value<int64_t>(node.attributes, "axis");
  if (data.has_rank() && data[axis ? *axis : 0] % *count == Dim(0)) unset(node.attributes, "num_outputs");
}

void from_newer_sampling_modes(Node& node) {
  const auto* mode = find_value<std::string>(node.attributes, "mode");
  if (mode && (*mode == "linear" || *mode == "cubic")) set(node.attributes, {"mode", "bi" + *mode});
}

// ONNX Runtime lets the slope enlarge the data, as the other operand of a product would.
void stretch_data_to_slope(PartialGraph& partial, Node& node) {
  const Shape data = partial.facts(node.inputs.front()).shape;
  const Shape slope = partial.facts(node.inputs.back()).shape;
  if (!data.has_rank() || !slope.has_rank()) return;
  bool enlarges = slope.rank() > data.rank();
  for (int64_t axis = -1; axis >= -std::min(data.rank(), slope.rank()); --axis) {
    enlarges = enlarges || (data[axis] == Dim(1) && surely_different(slope[axis], 1));
  }
  if (!enlarges) return;
  node.inputs.front() =
      partial.helper(node, "Expand", {node.inputs.front(), partial.helper(node, "Shape", {node.inputs.back()})});
}

// The changes that cannot fail.
void respell(PartialGraph& partial, Node& node, int64_t opset) {
  const std::string op = node.op;
  if (op == "Cast") from_named_type(node);
  if (op == "GridSample") from_newer_sampling_modes(node);
  if (const auto* mode = find_value<std::string>(node.attributes, "auto_pad"); mode && mode->empty())
    unset(node.attributes, "auto_pad");
  if (op == "PRelu") stretch_data_to_slope(partial, node);
  if (op == "Resize") drop_idle_settings(partial, node);
  if (op == "Scatter") node.op = "ScatterElements";
  if (op == "Split") from_counted_split(partial, node);
  if (op == "RoiAlign" && opset < onnx_io::kAlignedRoiOpset) {
    set(node.attributes, {"coordinate_transformation_mode", "output_half_pixel"});
  }
}

// Scan had a batch axis, MeanVarianceNormalization was experimental, and GroupNormalization scaled by group.
bool meant_something_else(std::string_view op, int64_t opset) {
  if (op == "Scan" || op == "MeanVarianceNormalization") return opset < 9;
  return op == "GroupNormalization" && opset < 21;
}

void drop_undefined_output_dtype(Node& node) {
  const auto* code = find_value<int64_t>(node.attributes, "output_dtype");
  if (code != nullptr && *code == 0) unset(node.attributes, "output_dtype");
}

bool takes_only_scales(std::string_view op, int64_t opset) {
  return op == "Upsample" || (op == "Resize" && opset < 11);
}

bool may_be_gemm_of_other_rank(const PartialGraph& partial, const Node& node, int64_t opset) {
  if (node.op != "Gemm" || opset < onnx_io::kLooseOperandsOpset) return false;
  return std::ssize(partial.facts(node.inputs[0]).shape.dims()) != 2;
}

}  // namespace

Upgrade upgrade(PartialGraph& partial, Node& node, int64_t opset) {
  if (meant_something_else(node.op, opset)) return Upgrade::impossible;
  drop_undefined_output_dtype(node);
  if (makes_foreign_type(partial, node) || asks_for_training(node, opset)) return Upgrade::impossible;
  if (node.inputs.empty() || !node.inputs.front().present()) return Upgrade::done;
  if (has_odd_flag(node) || repeats_an_axis(partial, node)) return Upgrade::impossible;
  for (const std::string_view name : kIdleAttributes) unset(node.attributes, name);
  move_attributes_to_inputs(partial, node, opset);

  const std::string op = node.op;
  if (opset < 7 && find(node.attributes, "broadcast")) {
    const bool names_axis = find(node.attributes, "axis") != nullptr;
    const int64_t axis = take_int(node, "axis", 0);
    if (take_int(node, "broadcast", 0) != 0 && names_axis) return align_second_input(partial, node, axis);
  }
  if (op == "PRelu" && opset < 7) return align_second_input(partial, node, 1);
  if (takes_only_scales(op, opset)) return from_scaling(partial, node);
  if (onnx_io::is_softmax(op) && opset < onnx_io::kOneAxisSoftmaxOpset) return from_merging_softmax(partial, node);
  if (onnx_io::is_late_reduction(op) && opset >= onnx_io::kAxesInputOpset) return from_axes_input(partial, node);
  if (op == "Crop") return from_crop(partial, node);
  if (may_be_gemm_of_other_rank(partial, node, opset)) return Upgrade::impossible;
  if (op == "BatchNormalization" && take_int(node, "spatial", 1) == 0) return Upgrade::impossible;

  respell(partial, node, opset);
  return Upgrade::done;
}

}  // namespace mxviz::onnx_import
