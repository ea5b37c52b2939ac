// Matrix products, and the recurrent layers that are made of them.
#include <algorithm>
#include <map>

#include "ops/arithmetic/einsum_equation.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"

namespace mxviz::onnx_ops {
namespace {

constexpr std::string_view kInnerSize = "the inner size of the product";

void infer_matmul(ShapeContext& ctx) {
  const Shape a = ctx.shape(In(0));
  const Shape b = ctx.shape(In(ctx.node().op == "QLinearMatMul" ? 3 : 1));
  if (!a.has_rank() || !b.has_rank()) return;
  if (a.rank() == 0 || b.rank() == 0) ctx.fail("a matrix product cannot take a scalar");
  ctx.same(a[-1], b[b.rank() == 1 ? 0 : -2], kInnerSize);
  const Shape columns = b.rank() == 1 ? Shape::scalar() : b.from(-1);
  ctx.unify(Out(), ctx.broadcast(a.until(-2), b.until(-2)) + a.slice(-2, -1) + columns);
}

Dim matmul_macs(const NodeFacts& node) { return node.shape(Out()).elements() * node.shape(In(0)).from(-1).elements(); }

void infer_gemm(ShapeContext& ctx) {
  const auto operand = [&](size_t input, std::string_view transposes) {
    const Shape shape = ctx.shape(In(input));
    if (shape.has_rank() && shape.rank() != 2) {
      throw Fault(
          "shape",
          fmt::format("Gemm takes matrices, but its input {} has the shape {}", input == 0 ? "A" : "B", shape.str()),
          "put a Flatten before it, which MXNet 1.3's exporter leaves out");
    }
    const Shape matrix = ctx.ranked(In(input), 2);
    return int_of(ctx.node(), transposes) != 0 ? matrix.permuted({1, 0}) : matrix;
  };
  const Shape a = operand(0, "transA");
  const Shape b = operand(1, "transB");
  ctx.same(a[1], b[0], kInnerSize);
  require_stretches_to(ctx, ctx.shape(In(2)), ctx.unify(Out(), Shape{a[0], b[1]}), "the bias");
}

Dim gemm_macs(const NodeFacts& node) { return node.shape(In(0)).elements() * node.shape(Out()).from(1).elements(); }

void infer_einsum(ShapeContext& ctx) {
  const EinsumEquation equation(text_of(ctx.node(), "equation"));
  if (equation.operands.size() != ctx.input_count()) {
    ctx.fail("the equation '{}' does not have {} operands", equation.text, ctx.input_count());
  }

  std::map<char, Shape> sizes;  // each of rank 1, so that a size of 1 broadcasts
  Shape batch = Shape::scalar();
  for (size_t index = 0; index < ctx.input_count(); ++index) {
    const Subscripts& operand = equation.operands[index];
    const Shape shape = ctx.shape(In(index));
    if (!shape.has_rank()) return;
    const std::optional<int64_t> dotted = operand.dotted_axes(shape.rank());
    if (!dotted) ctx.fail("'{}' does not fit the shape {}", operand.letters(), shape.str());

    batch = ctx.broadcast(batch, shape.from(std::ssize(operand.front)).until(*dotted));
    const Ints labels = operand.labels(*dotted);
    for (int64_t axis = 0; axis < shape.rank(); ++axis) {
      const bool is_dotted = labels[axis] < 0;
      if (is_dotted) continue;
      Shape& size = sizes.try_emplace(static_cast<char>(labels[axis]), Shape{1}).first->second;
      size = ctx.broadcast(size, Shape{shape[axis]});
    }
  }

  const Subscripts& result = equation.result;
  const auto shape_of = [&](const std::string& letters) {
    Shape shape = Shape::scalar();
    for (const char letter : letters) {
      if (!sizes.contains(letter)) ctx.fail("no operand of '{}' has the axis '{}'", equation.text, letter);
      shape = shape + sizes[letter];
    }
    return shape;
  };
  const Shape front = shape_of(result.front);
  const Shape back = shape_of(result.back);
  ctx.unify(Out(), front + (result.has_dots ? batch : Shape::scalar()) + back);
}

void infer_determinant(ShapeContext& ctx) {
  require_rank_at_least(ctx, 2);
  const Shape data = ctx.shape(In(0));
  if (data.has_rank()) ctx.same(data[-2], data[-1], "the size of the square matrix");
  ctx.unify(Out(), data.until(-2));
}

template <int64_t kGates>
void infer_recurrent(ShapeContext& ctx) {
  const Node& node = ctx.node();
  const bool batch_first = int_of(node, "layout") != 0;
  const Shape data = ctx.ranked(In(0), 3);
  const Dim& steps = data[batch_first ? 1 : 0];
  const Dim& batch = data[batch_first ? 0 : 1];
  const Dim directions = text_of(node, "direction") == "bidirectional" ? 2 : 1;
  const Dim hidden = find(node.attributes, "hidden_size") ? int_of(node, "hidden_size") : ctx.ranked(In(2), 3)[2];
  ctx.unify(In(1), Shape{directions, hidden * kGates, data[2]});
  ctx.unify(In(2), Shape{directions, hidden * kGates, hidden});
  ctx.unify(In(3), Shape{directions, hidden * (2 * kGates)});
  ctx.unify(In(4), Shape{batch});
  const Shape state = batch_first ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
  for (const Port port : {In(5), In(6), Out(1), Out(2)}) ctx.unify(port, state);
  ctx.unify(Out(), state.inserted(batch_first ? 1 : 0, steps));
}

Dim recurrent_macs(const NodeFacts& node) {
  return node.shape(In(0)).until(2).elements() * (node.shape(In(1)).elements() + node.shape(In(2)).elements());
}

void complete_recurrent(Node& node) { require_at_least(node, "hidden_size", 1); }

std::string recurrent_detail(const Node& node) {
  const auto* hidden = find_value<int64_t>(node.attributes, "hidden_size");
  const std::string& direction = text_of(node, "direction");
  if (!hidden) return direction;
  return direction == "forward" ? std::to_string(*hidden) : fmt::format("{}, {}", *hidden, direction);
}

constexpr Definition multiplies(std::string_view name, Arrays (*evaluate)(const NodeFacts&), std::string_view ports,
                                std::string_view attributes = "", void (*infer)(ShapeContext&) = infer_matmul,
                                Dim (*macs)(const NodeFacts&) = matmul_macs) {
  return {.name = name,
          .family = Family::layer,
          .ports = ports,
          .attributes = attributes,
          .infer = infer,
          .evaluate = evaluate,
          .macs = macs};
}

constexpr Definition recurrent(std::string_view name, void (*infer)(ShapeContext&), std::string_view ports,
                               std::string_view attributes) {
  return {.name = name,
          .family = Family::layer,
          .ports = ports,
          .attributes = attributes,
          .infer = infer,
          .evaluate = kernels::recurrent_layer,
          .complete = complete_recurrent,
          .macs = recurrent_macs,
          .detail = recurrent_detail,
          .steps = kernels::recurrent_steps};
}

constexpr std::string_view kOneState =
    "X:T W:T:weight R:T:weight B?:T:weight sequence_lens?:int32 initial_h?:T -> Y?:T Y_h?:T";

// clang-format off
constexpr Definition kProducts[] = {
    multiplies("MatMul", kernels::matmul, "A:T B:T -> Y:T"),
    multiplies("MatMulInteger", kernels::integer_matmul, "A:T B:U a_zero_point?:T b_zero_point?:U -> Y:int32"),
    multiplies("QLinearMatMul", kernels::quantised_matmul,
               "a:T a_scale:* a_zero_point:T b:U b_scale:* b_zero_point:U y_scale:* y_zero_point:V -> y:V"),
    multiplies("Gemm", kernels::gemm, "A:T B:T:weight C?:T:weight -> Y:T",
               "alpha:float=1 beta:float=1 transA:int=0 transB:int=0", infer_gemm, gemm_macs),
    {.name = "Einsum", .family = Family::layer, .ports = "inputs...:T -> output:T", .attributes = "equation:string!",
     .infer = infer_einsum, .evaluate = kernels::einsum, .macs = [](const NodeFacts&) { return Dim(); },
     .detail = [](const Node& node) { return text_of(node, "equation"); }, .steps = kernels::einsum_steps},
    {.name = "Det", .family = Family::arithmetic, .ports = "X:T -> Y:T", .infer = infer_determinant,
     .evaluate = kernels::determinant, .steps = kernels::determinant_steps},
    recurrent("RNN", infer_recurrent<1>, kOneState,
              "activation_alpha:floats activation_beta:floats activations:strings clip:float "
              "direction:string=forward|reverse|bidirectional hidden_size:int layout:int=0"),
    recurrent("GRU", infer_recurrent<3>, kOneState,
              "activation_alpha:floats activation_beta:floats activations:strings clip:float "
              "direction:string=forward|reverse|bidirectional hidden_size:int layout:int=0 linear_before_reset:int=0"),
    recurrent("LSTM", infer_recurrent<4>,
              "X:T W:T:weight R:T:weight B?:T:weight sequence_lens?:int32 initial_h?:T initial_c?:T P?:T:weight "
              "-> Y?:T Y_h?:T Y_c?:T",
              "activation_alpha:floats activation_beta:floats activations:strings clip:float "
              "direction:string=forward|reverse|bidirectional hidden_size:int input_forget:int=0 layout:int=0"),
};
// clang-format on

}  // namespace

Definitions product_operators() { return kProducts; }

}  // namespace mxviz::onnx_ops
