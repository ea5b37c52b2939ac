// Operators that move, pick or repeat elements.
#include <algorithm>

#include "analysis/diff/form/site.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using onnx_ops::int_of;
using onnx_ops::ints_of;
using onnx_ops::text_of;

Operands handed_on(const Site& site) { return {site[0]}; }

Operands dropped_out(const Site& site) {
  require(!site.has(2) || site.scalar(2) == 0);  // training_mode
  return {site[0]};
}

Operands reshaped(const Site& site) {
  require(is_printable(site.result));
  return {site[0]};
}

Operands transposed(const Site& site) {
  Ints reversed = axes_from(0, site[0].shape.rank());
  std::ranges::reverse(reversed);
  return {site.terms.transpose(site[0], ints_of(site.node, "perm", reversed))};
}

Operands blocks_moved(const Site& site) {
  const Shape& x = site[0].shape;
  const Dim block = int_of(site.node, "blocksize");
  const auto moved = [&](const Shape& seen, const Ints& axes) {
    return Operands{site.terms.transpose(site[0].seen_as(seen), axes)};
  };
  const bool depth_first = text_of(site.node, "mode") == "DCR";
  if (site.node.op == "SpaceToDepth") {
    const Ints order = depth_first ? Ints{0, 3, 5, 1, 2, 4} : Ints{0, 1, 3, 5, 2, 4};
    return moved({x[0], x[1], x[2] / block, block, x[3] / block, block}, order);
  }
  const Dim channels = site.result[1];
  if (depth_first) return moved({x[0], block, block, channels, x[2], x[3]}, {0, 3, 4, 1, 5, 2});
  return moved({x[0], channels, block, block, x[2], x[3]}, {0, 1, 4, 2, 5, 3});
}

Operands sliced(const Site& site) {
  Operand x = site[0];
  const Dims starts = site.sizes(1);
  const Ints axes = site.has(3) ? site.integers(3) : axes_from(0, std::ssize(starts));
  const Ints steps = site.has(4) ? site.integers(4) : Ints(starts.size(), 1);
  std::map<int64_t, size_t> in_order;
  for (size_t i = 0; i < axes.size(); ++i) in_order[x.shape.axis(axes[i])] = i;
  for (const auto& [axis, i] : in_order) {
    const Dim size = x.shape[axis];
    const bool from_end = surely_less(starts.at(i), 0);
    require(from_end || surely_at_most(0, starts[i]));
    const Dim last = steps.at(i) < 0 ? size - 1 : size;
    const bool beyond = surely_at_most(INT32_MAX, starts[i]);
    const Dim start = from_end ? max(size + starts[i], 0) : beyond ? last : min(starts[i], last);
    x = site.terms.slice(x, axis, start, site.result[axis], steps[i]);
  }
  return {x};
}

Operands split(const Site& site) {
  const int64_t axis = int_of(site.node, "axis");
  Operands parts;
  Dim start = 0;
  for (size_t index = 0; index < site.node.outputs.size(); ++index) {
    const Dim count = site.facts.shape(Out(index))[axis];
    require(count.is_printable());
    parts.push_back(site.terms.slice(site[0], axis, start, count, 1));
    start = start + count;
  }
  return parts;
}

Operands tiled(const Site& site) {
  Dims seen, repeated;
  for (int64_t axis = 0; axis < site.result.rank(); ++axis) {
    seen.insert(seen.end(), {1, site[0].shape[axis]});
    repeated.insert(repeated.end(), {site.sizes(1).at(axis), site[0].shape[axis]});
  }
  return {site.terms.expand(site[0].seen_as(seen), repeated)};
}

Operands filled(const Site& site) {
  const auto* value = find_value<Array>(site.node.attributes, "value");
  return {
      site.terms.constant(value ? *value : Array::of_integers(DType::float32, {}, Ints{0}), site.result, site.dtype)};
}

// Constant indices that are evenly spaced, as start, count and step.
std::optional<Operand> as_slice(const Site& site, int64_t axis) {
  const std::optional<Array>& value = site.terms[site[1]].value;
  if (!value || value->size() == 0 || site[1].shape.elements() != static_cast<int64_t>(value->size()))
    return std::nullopt;
  const int64_t first = value->integer(0);
  const Dim size = site[0].shape[axis];
  const int64_t last = value->integer(value->size() - 1);
  require(!surely_at_most(size, std::max(first, last)) && !surely_less(size + first, 0));
  if (value->size() == 1) return site.terms.slice(site[0], axis, first < 0 ? size + first : first, 1, 1);
  if (first < 0 || value->integer(1) < 0 || value->integer(1) == first) return std::nullopt;
  const int64_t stride = value->integer(1) - first;
  for (size_t i = 2; i < value->size(); ++i) {
    site.terms.numbers.spend(1);
    if (value->integer(i) < 0 || value->integer(i) - value->integer(i - 1) != stride) return std::nullopt;
  }
  return site.terms.slice(site[0], axis, first, site[1].shape.elements(), stride);
}

// It brings every index into an axis of `size`, and changes none that is there already.
bool keeps_in_range(const Term& clip, const Dim& size) {
  if (!size.is_number()) return false;
  const auto last = static_cast<double>(size.number() - 1);
  return *find_value<double>(clip.attributes, "min") <= 0 && *find_value<double>(clip.attributes, "max") >= last &&
         clip.range.low >= 0 && clip.range.high <= last;
}

// Indices are taken from before the casts and the clipping that only keep them in range.
Operands gathered(const Site& site) {
  constexpr int kMostStepsBack = 8;
  const Shape& data = site[0].shape;
  const int64_t axis = data.axis(int_of(site.node, "axis"));
  if (auto slice = as_slice(site, axis)) return {*slice};
  Term term{.op = "Gather", .attributes = {{"axis", 1}}};
  Operand indices = site[1];
  for (int back = 0; back < kMostStepsBack; ++back) {
    const Term& before = site.terms[indices];
    if (site.terms.is(indices, "Clip") && keeps_in_range(before, data[axis])) {
      term.edge_behaviour.clips_indices = true;
    } else if (!site.terms.is(indices, "Cast") || (before.dtype != DType::int32 && before.dtype != DType::int64)) {
      break;
    }
    indices = before.operands[0];
  }
  term.operands = {site[0].seen_as(around(data, axis)), indices.seen_as({site[1].shape.elements()})};
  term.operands[1].graph_tensor = site[1].graph_tensor;
  return {site.terms.add(std::move(term), site.result, site.dtype)};
}

Operands padded(const Site& site) {
  const int64_t rank = site[0].shape.rank();
  const Ints given = site.integers(1), axes = site.has(3) ? site.integers(3) : axes_from(0, rank);
  Ints pads(2 * rank);
  for (size_t i = 0; i < axes.size(); ++i) {
    pads[normal_axis(axes[i], rank)] = given.at(i);
    pads[normal_axis(axes[i], rank) + rank] = given.at(i + axes.size());
  }
  if (std::ranges::count(pads, 0) == 2 * rank) return {site[0]};
  const std::string& mode = text_of(site.node, "mode");
  const double value = mode == "constant" && site.has(2) ? site.scalar(2) : 0;
  return site.kept({site[0]}, {{"mode", mode}, {"pads", pads}, {"value", value}});
}

constexpr Rule kLayoutRules[] = {
    {"Identity", "", handed_on, Rule::Needs::nothing},
    {"Dropout", "seed", dropped_out, Rule::Needs::nothing},
    {"Reshape Flatten Squeeze Unsqueeze", "allowzero axis", reshaped, Rule::Needs::input_shapes},
    {"Transpose", "perm", transposed},
    {"DepthToSpace SpaceToDepth", "blocksize mode", blocks_moved},
    {"Slice", "", sliced},
    {"Split", "axis num_outputs", split},
    {"Concat", "axis",
     [](const Site& site) -> Operands {
       return {site.terms.concat(site.inputs, int_of(site.node, "axis"), site.result)};
     }},
    {"Expand", "", [](const Site& site) -> Operands { return {site.terms.expand(site[0], site.result)}; }},
    {"Tile", "", tiled},
    {"ConstantOfShape", "value", filled},
    {"Gather", "axis", gathered},
    {"Pad", "mode", padded},
};

}  // namespace

std::span<const Rule> layout_rules() { return kLayoutRules; }

}  // namespace mxviz::diff
