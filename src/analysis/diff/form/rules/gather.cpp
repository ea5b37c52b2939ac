// Gather, which may be a Slice, and whose indices may have been cast and clipped on the way.
#include <algorithm>
#include <utility>

#include "analysis/diff/form/rules/rule.h"
#include "analysis/diff/form/view.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

// Of two or more indices, none of them negative: 2 for [1, 3, 5].
std::optional<int64_t> even_stride(const Array& indices, limits::Budget& number_budget) {
  const int64_t first = indices.integer(0);
  const int64_t second = indices.integer(1);
  if (first < 0 || second < 0 || second == first) return std::nullopt;

  const int64_t stride = second - first;
  for (size_t i = 2; i < indices.size(); ++i) {
    number_budget.spend(1);
    const int64_t index = indices.integer(i);
    if (index < 0 || index - indices.integer(i - 1) != stride) return std::nullopt;
  }
  return stride;
}

// Gather(x, [1, 3, 5]) is x[1:6:2].
std::optional<Operand> gather_as_slice(const RuleContext& context, int64_t axis) {
  Builder& terms = context.terms;
  const Operand& x = context.input(0);
  const std::optional<Array>& indices = terms[context.input(1)].value;
  if (!indices || indices->size() == 0) return std::nullopt;

  const Dim count = context.input(1).shape.elements();
  const bool is_fill = count != static_cast<int64_t>(indices->size());
  if (is_fill) return std::nullopt;

  // An index out of range is an error in a Gather, but not in a Slice.
  const Dim size = x.shape[axis];
  const int64_t first = indices->integer(0);
  const int64_t last = indices->integer(indices->size() - 1);
  require(!surely_at_most(size, std::max(first, last)));
  require(!surely_less(size + first, 0));

  if (indices->size() == 1) return terms.slice(x, axis, first < 0 ? size + first : first, 1, 1);

  const std::optional<int64_t> stride = even_stride(*indices, terms.number_budget);
  if (!stride) return std::nullopt;
  return terms.slice(x, axis, first, count, *stride);
}

// It brings every index into an axis of `size`, and changes none that is there already: Clip(i, 0, 9) for a size of 10.
bool only_keeps_in_range(const Term& clip, const Dim& size) {
  if (!size.is_number()) return false;

  const auto last = static_cast<double>(size.number() - 1);
  const bool keeps_valid_indices = clip.attribute<double>("min") <= 0 && clip.attribute<double>("max") >= last;
  const bool gives_valid_indices = clip.range.low >= 0 && clip.range.high <= last;
  return keeps_valid_indices && gives_valid_indices;
}

// Gather(table, Cast(Clip(i))) reads i itself. That it clips is an edge case, since valid indices do not show it.
Operands gather_rule(const RuleContext& context) {
  constexpr int kMostSkipped = 8;
  Builder& terms = context.terms;
  const Operand& table = context.input(0);
  const Operand& given_indices = context.input(1);
  const int64_t axis = table.shape.axis(onnx_ops::int_of(context.node, "axis"));
  if (const auto slice = gather_as_slice(context, axis)) return {*slice};

  Term term{.op = "Gather", .attributes = {{"axis", 1}}};
  Operand indices = given_indices;
  for (int skipped = 0; skipped < kMostSkipped; ++skipped) {
    const Term& before = terms[indices];
    const bool is_clip = terms.is(indices, "Clip") && only_keeps_in_range(before, table.shape[axis]);
    const bool is_cast = terms.is(indices, "Cast") && (before.dtype == DType::int32 || before.dtype == DType::int64);
    if (!is_clip && !is_cast) break;

    if (is_clip) term.edge_behaviour.clips_indices = true;
    indices = before.operands[0];
  }
  indices.shape = {given_indices.shape.elements()};
  indices.graph_tensor = given_indices.graph_tensor;

  term.operands = {table.seen_as(around(table.shape, axis)), indices};
  return {terms.add(std::move(term), context.result, context.dtype)};
}

constexpr Rule kGatherRules[] = {{"Gather", "axis", gather_rule}};

}  // namespace

std::span<const Rule> gather_rules() { return kGatherRules; }

}  // namespace mxviz::diff
