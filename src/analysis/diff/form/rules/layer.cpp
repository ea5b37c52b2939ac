#include "analysis/diff/form/rules/layer.h"

#include <utility>

namespace mxviz::diff {
namespace {

// The maps that follow a pinned layer count their channels in the pinned shape. The layer must do so too, or they could
// not be fused with it.
Shape shape_for_readers(const RuleContext& context, const Shape& result, int64_t channel_axis) {
  if (!context.is_pinned) return result;

  const Shape pinned = context.facts.shape(Out());
  const bool has_same_channels = pinned.rank() == result.rank() && pinned[channel_axis] == result[channel_axis];
  return has_same_channels ? pinned : result;
}

}  // namespace

bool can_be_weights(const Builder& terms, const Operand& x) {
  constexpr int64_t kLargestFill = 1 << 16;
  if (!terms.is(x, kConstant) || !x.shape.numbers()) return false;

  const std::optional<Array>& value = terms[x].value;
  const bool is_fill = value && value->size() <= 1;
  return !is_fill || x.shape.elements().number() <= kLargestFill;
}

Operand add_layer(const RuleContext& context, Term term, const Shape& result, int64_t channel_axis,
                  const Operand& bias) {
  const DType dtype = term.operands[0].dtype.value_or(DType::float32);
  require(is_float(dtype));
  const int64_t channels = result[channel_axis].number();
  require(channels > 0);

  const Shape view = shape_for_readers(context, result, channel_axis);
  term.affine = {.inner = view.from(channel_axis + 1).elements(),
                 .channels = static_cast<size_t>(channels),
                 .tolerance = tolerance_of(dtype)};

  const Operand layer = context.terms.add(std::move(term), result, dtype).seen_as(view);
  return bias.present() ? context.terms.binary("Add", layer, bias) : layer;
}

}  // namespace mxviz::diff
