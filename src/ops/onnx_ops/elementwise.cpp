#include <algorithm>
#include <cmath>

#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/operands.h"

namespace mxviz::onnx_ops {
namespace {

using OnNumbers = double (*)(double, double);
using OnIntegers = int64_t (*)(int64_t, int64_t);
using OnSizes = Dim (*)(const Dim&, const Dim&);

void broadcast_inputs(ShapeContext& ctx) {
  Shape shape = ctx.shape(In(0));
  for (size_t index = 1; index < ctx.input_count(); ++index) shape = ctx.broadcast(shape, ctx.shape(In(index)));
  ctx.unify(Out(), shape);
}

// Shapes are computed with scalars and vectors, which is all that this follows.
void combine_elements(ShapeContext& ctx, OnSizes combine) {
  const Shape shape = ctx.shape(Out());
  if (!combine || ctx.input_count() != 2 || !shape.has_rank() || shape.rank() > 1) return;
  if (ctx.dtype(In(0)) != DType::int64 && ctx.dtype(In(0)) != DType::int32) return;
  const std::optional<Dims> left = elements_of(ctx.facts(In(0)));
  const std::optional<Dims> right = elements_of(ctx.facts(In(1)));
  if (!left || !right || left->empty() || right->empty()) return;
  Dims result(std::max(left->size(), right->size()));
  try {
    for (size_t index = 0; index < result.size(); ++index) {
      result[index] = combine((*left)[index % left->size()], (*right)[index % right->size()]);
    }
  } catch (const Fault&) {
    return;  // overflow, which is no fault in integers that are not sizes
  }
  if (!std::ranges::all_of(result, &Dim::is_unknown)) ctx.set_elements(Out(), std::move(result));
}

Dim truth(bool surely, bool surely_not) {
  if (surely == surely_not) return {};
  return surely ? 1 : 0;
}
Dim sizes_equal(const Dim& a, const Dim& b) { return truth(surely_equal(a, b), surely_different(a, b)); }
Dim size_less(const Dim& a, const Dim& b) { return truth(surely_less(a, b), surely_at_most(b, a)); }
// ONNX rounds toward zero and Dim rounds down, so they agree where no sign is in play.
bool divides_plainly(const Dim& a, const Dim& b) { return surely_at_most(0, a) && surely_less(0, b); }

int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
int64_t wrapping_subtract(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
}
int64_t wrapping_multiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}
int64_t quotient(int64_t a, int64_t b) {
  if (b == 0) throw Fault("shape", "division by zero");
  return b == -1 ? wrapping_subtract(0, a) : a / b;
}
int64_t truncated_remainder(int64_t a, int64_t b) { return wrapping_subtract(a, wrapping_multiply(quotient(a, b), b)); }
int64_t floored_remainder(int64_t a, int64_t b) {
  const int64_t rest = truncated_remainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

Arrays combine_inputs(const NodeFacts& node, OnNumbers on_numbers, OnIntegers on_integers) {
  Array result = *node.facts(In(0)).value;
  if (result.dtype() == DType::uint64) return {};  // fits neither double nor int64
  const Ints dims = *node.shape(Out()).numbers();
  for (size_t index = 1; index < node.input_count(); ++index) {
    const Array& other = *node.facts(In(index)).value;
    if (is_float(result.dtype())) {
      result = zip_numbers(result, other, *node.dtype(Out()), dims, on_numbers);
    } else if (on_integers) {
      result = zip_integers(result, other, *node.dtype(Out()), dims, on_integers);
    } else {
      kernels::require_exact(result);
      kernels::require_exact(other);
      result = kernels::output(node, zip_numbers(result, other, DType::float64, dims, on_numbers).numbers());
    }
  }
  return {result};
}

// Each further input takes a pass over the result, however small it is itself.
double further_pass_steps(const NodeFacts& node) {
  const size_t passes = std::max<size_t>(node.input_count(), 2) - 2;
  return static_cast<double>(passes) * (kStepsPerNode + kStepsPerElement * kernels::element_count(node, Out()));
}

// The three lambdas are stateless, so each is made anew from its type.
template <typename Numbers, typename Integers, typename Sizes>
constexpr Definition binary(std::string_view name, std::string_view ports, Numbers /*numbers*/, Integers /*integers*/,
                            Sizes /*sizes*/) {
  return {.name = name,
          .family = Family::arithmetic,
          .ports = ports,
          .infer =
              [](ShapeContext& ctx) {
                broadcast_inputs(ctx);
                combine_elements(ctx, Sizes{});
              },
          .evaluate = [](const NodeFacts& node) { return combine_inputs(node, Numbers{}, Integers{}); },
          .steps = further_pass_steps};
}

template <typename Integers>
constexpr Definition bitwise(std::string_view name, Integers /*integers*/) {
  return binary(
      name, "A:T B:T -> C:T", [](double /*a*/, double /*b*/) -> double { throw Fault("dtype", "a float has no bits"); },
      [](int64_t a, int64_t b) -> int64_t { return Integers{}(a, b); }, nullptr);
}

template <typename Both, typename Sizes = std::nullptr_t>
constexpr Definition predicate(std::string_view name, std::string_view ports, Both /*both*/, Sizes sizes = nullptr) {
  return binary(
      name, ports, [](double a, double b) -> double { return Both{}(a, b); },
      [](int64_t a, int64_t b) -> int64_t { return Both{}(a, b); }, sizes);
}

template <typename Numbers>
constexpr Definition unary(std::string_view name, Family family, Numbers /*numbers*/,
                           std::string_view ports = "X:T -> Y:T") {
  return {name, family, ports, "", like_first_input, [](const NodeFacts& node) -> Arrays {
            const Array& input = *node.facts(In(0)).value;
            if (!is_integer(input.dtype())) return {map_numbers(input, *node.dtype(Out()), Numbers{})};
            kernels::require_exact(input);
            return {kernels::output(node, map_numbers(input, DType::float64, Numbers{}).numbers())};
          }};
}

std::string float_attributes_detail(const Node& node) {
  std::string text;
  for (const Attribute& attribute : node.attributes) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", attribute.name, to_text(attribute.value));
  }
  return text;
}

constexpr Definition activation(std::string_view name, Arrays (*evaluate)(const NodeFacts&),
                                std::string_view attributes = "") {
  return {.name = name,
          .family = Family::activation,
          .ports = "X:T -> Y:T",
          .attributes = attributes,
          .infer = like_first_input,
          .evaluate = evaluate,
          .detail = float_attributes_detail};
}

void infer_cast(ShapeContext& ctx) {
  like_first_input(ctx);
  const MaybeDType to = ctx.node().op == "Cast" ? dtype_of_onnx_code(int_of(ctx.node(), "to")) : ctx.dtype(In(1));
  if (!ctx.facts(In(0)).elements || (to != DType::int64 && to != DType::int32)) return;
  Dims elements = *ctx.facts(In(0)).elements;
  for (Dim& element : elements) {
    if (to == DType::int32 && element.is_number()) element = static_cast<int32_t>(element.number());
  }
  ctx.set_elements(Out(), std::move(elements));
}

Arrays evaluate_cast(const NodeFacts& node) {
  const Array& data = *node.facts(In(0)).value;
  const DType to = *node.dtype(Out());
  if (!is_float(data.dtype()) || !is_integer(to)) return {converted(data, to)};
  return {computed_in_pieces(to, data.dims(), [&](size_t first, std::span<double> values) {
    data.read(first, values);
    kernels::decline_if(!kernels::are_in_range(values, to));
  })};
}

std::string cast_detail(const Node& node) {
  const MaybeDType to = dtype_of_onnx_code(int_of(node, "to"));
  return to ? fmt::format("to {}", name_of(*to)) : "";
}

Arrays evaluate_clip(const NodeFacts& node) {
  Array result = *node.facts(In(0)).value;
  if (result.dtype() == DType::uint64) return {};
  const auto limit = [&](size_t input, auto apply) {
    if (!node.has(In(input))) {
      // ONNX Runtime then clips to the largest finite number, and other runtimes do not.
      const double unbounded = input == 1 ? -HUGE_VAL : HUGE_VAL;
      return kernels::decline_if(std::ranges::count(result.numbers(), unbounded) > 0);
    }
    const Array bound = node.facts(In(input)).value->reshaped({});
    result = is_float(result.dtype()) ? zip_numbers(result, bound, result.dtype(), result.dims(), apply)
                                      : zip_integers(result, bound, result.dtype(), result.dims(), apply);
  };
  limit(1, [](auto value, auto low) { return value < low ? low : value; });
  limit(2, [](auto value, auto high) { return value > high ? high : value; });
  return {result};
}

Arrays evaluate_where(const NodeFacts& node) {
  const Ints dims = *node.shape(Out()).numbers();
  const auto input = [&](size_t index) { return broadcast_to(*node.facts(In(index)).value, dims); };
  const Array condition = input(0);
  const Array yes = input(1);
  const Array no = input(2);
  const size_t width = size_of(no.dtype());
  Array::Bytes bytes(no.bytes().begin(), no.bytes().end());
  for (size_t index = 0; index < condition.size(); ++index) {
    if (condition.integer(index) != 0) std::copy_n(&yes.bytes()[index * width], width, &bytes[index * width]);
  }
  return {Array(no.dtype(), dims, std::move(bytes))};
}

void infer_mod(ShapeContext& ctx) {
  broadcast_inputs(ctx);
  combine_elements(ctx, [](const Dim& a, const Dim& b) { return divides_plainly(a, b) ? a % b : Dim(); });
}

Arrays evaluate_mod(const NodeFacts& node) {
  const bool truncates = int_of(node.node(), "fmod") != 0;
  if (!truncates && is_float(*node.dtype(Out()))) return {};
  return combine_inputs(
      node, [](double a, double b) { return std::fmod(a, b); }, truncates ? truncated_remainder : floored_remainder);
}

Arrays evaluate_mean(const NodeFacts& node) {
  const Ints dims = kernels::output_dims(node);
  const DType dtype = kernels::float_input(node, 0).dtype();
  const Array sum = combine_inputs(node, [](double a, double b) { return a + b; }, nullptr).front();
  const Array count = Array::of_integers(DType::int64, {}, Ints{static_cast<int64_t>(node.input_count())});
  return {zip_numbers(sum, count, dtype, dims, [](double a, double b) { return a / b; })};
}

Arrays evaluate_shift(const NodeFacts& node) {
  const DType dtype = *node.dtype(Out());
  const std::string& direction = text_of(node.node(), "direction");
  if (is_signed(dtype)) return {};
  const Array& counts = kernels::input(node, 1);
  if (std::ranges::max(counts.numbers()) >= static_cast<double>(8 * size_of(dtype))) return {};
  const OnIntegers left = [](int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) << b); };
  const OnIntegers right = [](int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) >> b); };
  return {zip_integers(kernels::input(node, 0), counts, dtype, kernels::output_dims(node),
                       direction == "LEFT" ? left : right)};
}

Arrays evaluate_complement(const NodeFacts& node) {
  const Array& data = kernels::input(node, 0);
  if (!is_integer(data.dtype())) return {};
  Ints values = data.integers();
  std::ranges::transform(values, values.begin(), std::bit_not<>());
  return {Array::of_integers(data.dtype(), data.dims(), values)};
}

void infer_prelu(ShapeContext& ctx) {
  const Shape data = ctx.shape(In(0));
  Shape slope = ctx.shape(In(1));
  // One slope for each channel, as MXNet's exporter leaves it, would run along the last axis. Say what was meant.
  if (data.has_rank() && data.rank() > 2 && slope == Shape{data[1]} && surely_different(data[1], 1) &&
      surely_different(data[1], data[-1])) {
    slope = ctx.unify(In(1), slope + Shape::of_rank(data.rank() - 2, 1));
  }
  require_stretches_to(ctx, slope, data, "the slope");
  like_first_input(ctx);
}

void infer_dropout(ShapeContext& ctx) {
  like_first_input(ctx);
  ctx.unify(Out(1), ctx.shape(In(0)));
}

void infer_quantize(ShapeContext& ctx) {
  require_at_least(ctx.node(), "block_size", 0);
  const Shape data = ctx.shape(In(0));
  const Shape scale = ctx.shape(In(1));
  if (ctx.has(In(2))) ctx.same(scale.elements(), ctx.shape(In(2)).elements(), "the number of scales and zero points");
  if (data.has_rank() && surely_different(scale.elements(), 1)) {
    const int64_t axis = int_of(ctx.node(), "axis");
    const auto* block = find_value<int64_t>(ctx.node().attributes, "block_size");
    ctx.unify(In(1), block && *block > 0 ? data.with(axis, ceil_divide(data[axis], *block)) : Shape{data[axis]});
  }
  like_first_input(ctx);
}

void infer_dynamic_quantize(ShapeContext& ctx) {
  like_first_input(ctx);
  ctx.unify(Out(1), Shape::scalar());
  ctx.unify(Out(2), Shape::scalar());
}

constexpr std::string_view kTwo = "A:T B:T -> C:T";
constexpr std::string_view kMany = "data...:T -> result:T";
constexpr std::string_view kCompares = "A:T B:T -> C:bool";
constexpr std::string_view kLogic = "A:bool B:bool -> C:bool";
constexpr Family kMath = Family::arithmetic;

// clang-format off
constexpr Definition kElementwise[] = {
    binary("Add", kTwo, [](double a, double b) { return a + b; }, [](int64_t a, int64_t b) { return wrapping_add(a, b); },
           [](const Dim& a, const Dim& b) { return a + b; }),
    binary("Sub", kTwo, [](double a, double b) { return a - b; },
           [](int64_t a, int64_t b) { return wrapping_subtract(a, b); }, [](const Dim& a, const Dim& b) { return a - b; }),
    binary("Mul", kTwo, [](double a, double b) { return a * b; },
           [](int64_t a, int64_t b) { return wrapping_multiply(a, b); }, [](const Dim& a, const Dim& b) { return a * b; }),
    binary("Div", kTwo, [](double a, double b) { return a / b; }, [](int64_t a, int64_t b) { return quotient(a, b); },
           [](const Dim& a, const Dim& b) { return divides_plainly(a, b) ? a / b : Dim(); }),
    binary("Pow", "X:T Y:* -> Z:T", [](double a, double b) { return std::pow(a, b); }, nullptr, nullptr),
    binary("Sum", kMany, [](double a, double b) { return a + b; }, nullptr, nullptr),
    binary("Max", kMany, [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); },
           [](int64_t a, int64_t b) { return std::max(a, b); }, [](const Dim& a, const Dim& b) { return max(a, b); }),
    binary("Min", kMany, [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); },
           [](int64_t a, int64_t b) { return std::min(a, b); }, [](const Dim& a, const Dim& b) { return min(a, b); }),
    {.name = "Mean", .family = kMath, .ports = kMany, .infer = broadcast_inputs, .evaluate = evaluate_mean,
     .steps = further_pass_steps},
    {"Mod", kMath, kTwo, "fmod:int=0|1", infer_mod, evaluate_mod},
    {"BitShift", kMath, kTwo, "direction:string=LEFT|RIGHT!", broadcast_inputs, evaluate_shift},
    bitwise("BitwiseAnd", std::bit_and<>()),
    bitwise("BitwiseOr", std::bit_or<>()),
    bitwise("BitwiseXor", std::bit_xor<>()),
    {"BitwiseNot", kMath, "X:T -> Y:T", "", like_first_input, evaluate_complement},

    predicate("Equal", kCompares, std::equal_to<>(), [](const Dim& a, const Dim& b) { return sizes_equal(a, b); }),
    predicate("Less", kCompares, std::less<>(), [](const Dim& a, const Dim& b) { return size_less(a, b); }),
    predicate("Greater", kCompares, std::greater<>(), [](const Dim& a, const Dim& b) { return size_less(b, a); }),
    predicate("LessOrEqual", kCompares, std::less_equal<>()),
    predicate("GreaterOrEqual", kCompares, std::greater_equal<>()),
    predicate("And", kLogic, std::logical_and<>()),
    predicate("Or", kLogic, std::logical_or<>()),
    predicate("Xor", kLogic, std::not_equal_to<>()),
    unary("Not", kMath, [](double x) -> double { return x == 0; }, "X:bool -> Y:bool"),
    unary("IsNaN", kMath, [](double x) -> double { return std::isnan(x); }, "X:T -> Y:bool"),
    {"IsInf", kMath, "X:T -> Y:bool", "detect_negative:int=1 detect_positive:int=1", like_first_input, kernels::is_inf},
    {"Where", kMath, "condition:bool X:T Y:T -> output:T", "", broadcast_inputs, evaluate_where, true},

    unary("Abs", kMath, [](double x) { return std::abs(x); }),
    unary("Acos", kMath, [](double x) { return std::acos(x); }),
    unary("Acosh", kMath, [](double x) { return std::acosh(x); }),
    unary("Asin", kMath, [](double x) { return std::asin(x); }),
    unary("Asinh", kMath, [](double x) { return std::asinh(x); }),
    unary("Atan", kMath, [](double x) { return std::atan(x); }),
    unary("Atanh", kMath, [](double x) { return std::atanh(x); }),
    unary("Ceil", kMath, [](double x) { return std::ceil(x); }),
    unary("Cos", kMath, [](double x) { return std::cos(x); }),
    unary("Cosh", kMath, [](double x) { return std::cosh(x); }),
    unary("Erf", kMath, [](double x) { return std::erf(x); }),
    unary("Exp", kMath, [](double x) { return std::exp(x); }),
    unary("Floor", kMath, [](double x) { return std::floor(x); }),
    unary("Expm1", kMath, [](double x) { return std::expm1(x); }),
    unary("Log", kMath, [](double x) { return std::log(x); }),
    unary("Log1p", kMath, [](double x) { return std::log1p(x); }),
    unary("Neg", kMath, [](double x) { return -x; }),
    unary("Reciprocal", kMath, [](double x) { return 1 / x; }),
    unary("Round", kMath, [](double x) { return std::nearbyint(x); }),
    unary("Sign", kMath, [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); }),
    unary("Sin", kMath, [](double x) { return std::sin(x); }),
    unary("Sinh", kMath, [](double x) { return std::sinh(x); }),
    unary("Sqrt", kMath, [](double x) { return std::sqrt(x); }),
    unary("Tan", kMath, [](double x) { return std::tan(x); }),

    unary("Relu", Family::activation, [](double x) { return x < 0 ? 0 : x; }),
    unary("Sigmoid", Family::activation, [](double x) { return 1 / (1 + std::exp(-x)); }),
    unary("Softsign", Family::activation, [](double x) { return x / (1 + std::abs(x)); }),
    unary("Tanh", Family::activation, [](double x) { return std::tanh(x); }),
    activation("Celu", kernels::celu, "alpha:float=1"),
    activation("Elu", kernels::elu, "alpha:float=1"),
    activation("Gelu", kernels::gelu, "approximate:string=none|tanh"),
    activation("HardSigmoid", kernels::hard_sigmoid, "alpha:float=0.2 beta:float=0.5"),
    activation("HardSwish", kernels::hard_swish),
    activation("LeakyRelu", kernels::leaky_relu, "alpha:float=0.01"),
    activation("Mish", kernels::mish),
    activation("Selu", kernels::selu, "alpha:float=1.67326319217681884765625 gamma:float=1.05070102214813232421875"),
    activation("Shrink", kernels::shrink, "bias:float=0 lambd:float=0.5"),
    activation("Softplus", kernels::softplus),
    activation("Swish", kernels::swish, "alpha:float=1"),
    activation("ThresholdedRelu", kernels::thresholded_relu, "alpha:float=1"),
    {"PRelu", Family::activation, "X:T slope:T:weight -> Y:T", "", infer_prelu, kernels::prelu},
    {"Clip", Family::activation, "input:T min?:T:single max?:T:single -> output:T", "", like_first_input,
     evaluate_clip},
    {"Dropout", Family::training, "data:T ratio?:*:single training_mode?:bool:single -> output:T mask?:bool",
     "seed:int", infer_dropout, kernels::dropout},

    {.name = "Cast", .family = kMath, .ports = "input:* -> output:@to", .attributes = "to:int!", .infer = infer_cast,
     .evaluate = evaluate_cast, .detail = cast_detail},
    {"CastLike", kMath, "input:* target_type:T -> output:T", "", infer_cast, evaluate_cast},
    {"QuantizeLinear", Family::quantisation, "x:* y_scale:* y_zero_point?:Q -> y:Q|@output_dtype|uint8",
     "axis:int=1 block_size:int output_dtype:int precision:int", infer_quantize, kernels::quantize},
    {"DequantizeLinear", Family::quantisation, "x:Q x_scale:T x_zero_point?:Q -> y:@output_dtype|T",
     "axis:int=1 block_size:int output_dtype:int", infer_quantize, kernels::dequantize},
    {"DynamicQuantizeLinear", Family::quantisation, "x:float32 -> y:uint8 y_scale:float32 y_zero_point:uint8", "",
     infer_dynamic_quantize, kernels::dynamic_quantize},
};
// clang-format on

}  // namespace

Definitions elementwise_operators() { return kElementwise; }

}  // namespace mxviz::onnx_ops
