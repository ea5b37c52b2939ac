#include "analysis/model/input_sizes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/names/inputs.h"
#include "base/diag/mention.h"
#include "base/diag/phrases.h"

namespace mxviz::model {
namespace {

// The sizes that are known, and the usual ones for a batch and an image.
Shape usual_shape(Shape shape) {
  for (int64_t axis = 0; shape.has_rank() && axis < shape.rank(); ++axis) {
    if (shape[axis].is_printable()) continue;
    if (axis == 0) {
      shape[axis] = 1;
    } else if (shape.rank() == 4) {
      shape[axis] = axis == 1 ? 3 : 224;
    }
  }
  return shape;
}

// The usual shape, unless inference refuses that and accepts another.
Shape fitting_shape(const Analysis& analysis, Givens givens, NodeId input) {
  Shape usual = usual_shape(analysis.facts[{input, 0}].shape);
  std::vector<Shape> candidates = images_near(usual);
  if (candidates.empty() || has_errors(analysis.findings)) return usual;
  candidates.insert(candidates.begin(), usual);
  candidates.resize(std::min<size_t>(candidates.size(), kTrialNodes / 4 / analysis.graph.size()));
  for (const Shape& candidate : candidates) {
    givens[input].shape = candidate;
    if (!has_errors(analyse(analysis.graph, givens).findings)) return candidate;
  }
  return usual;
}

}  // namespace

std::string shape_mention(const std::string& name, const Shape& shape) {
  std::vector<std::string> sizes;
  for (const Dim& dim : shape) sizes.push_back(dim.is_printable() ? dim.str() : "SIZE");
  if (!shape.has_rank()) sizes = {"SIZE", "SIZE", "..."};
  return mention(option::shapes, fmt::format("{}={}", name, fmt::join(sizes, ",")));
}

std::vector<Shape> images_near(const Shape& shape) {
  constexpr int64_t kReach = 32;                  // most networks shrink an image by this factor at most
  constexpr int64_t kLargest = int64_t{1} << 40;  // arithmetic on anything less cannot overflow
  if (!shape.has_rank() || shape.rank() != 4) return {};
  const std::optional<Ints> sides = shape.from(2).numbers();
  if (!sides || std::ranges::max(*sides) > kLargest) return {};
  std::vector<Shape> shapes = {shape.with(1, 3), shape.with(1, 1)};
  const auto add = [&](const Dim& height, const Dim& width) { shapes.push_back(shape.with(2, height).with(3, width)); };
  add(ceil_divide(shape[2], kReach) * kReach, ceil_divide(shape[3], kReach) * kReach);
  for (const int64_t side : {224, 227, 299, 112, 28, 32, 48, 64, 96, 128, 256, 300, 416, 512}) add(side, side);
  for (int64_t step = 1; step <= kReach; ++step) {
    add(shape[2] + step, shape[3] + step);
    if (std::ranges::min(*sides) > step) add(shape[2] - step, shape[3] - step);
  }
  std::erase(shapes, shape);
  return shapes;
}

Findings missing_shapes(const Analysis& analysis, const Givens& givens) {
  constexpr size_t kMostFlags = 8;
  std::vector<NodeId> inputs = names::distinct_inputs(analysis);
  std::erase_if(inputs, [&](NodeId id) {
    const Shape& shape = analysis.facts[{id, 0}].shape;
    const auto given = givens.find(id);
    return (given != givens.end() && given->second.shape) ||
           (shape.has_rank() && std::ranges::all_of(shape, &Dim::is_printable));
  });
  if (inputs.empty()) return {};
  Finding finding{.severity = Severity::warning, .code = "missing-shape"};
  std::vector<std::string> flags;
  for (const NodeId id : inputs) {
    finding.nodes.push_back(analysis.graph[id].name);
    if (flags.size() == kMostFlags) continue;
    const Shape example =
        inputs.size() == 1 ? fitting_shape(analysis, givens, id) : usual_shape(analysis.facts[{id, 0}].shape);
    flags.push_back(shape_mention(analysis.graph[id].name, example));
  }
  finding.message =
      fmt::format("no shape is given for the input{} {}", inputs.size() == 1 ? "" : "s", listed(finding.nodes));
  finding.help = fmt::format("add the real sizes, as in: {}", fmt::join(flags, " "));
  return {finding};
}

}  // namespace mxviz::model
