#include "ops/mxnet_ops/math/draw.h"

#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::math {
namespace {

Expr noise(Emitter& out, const std::string& op) {
  out.caveat(Severity::note,
             "the export draws from the same distribution, but not the same numbers; its seeds are fixed, so a "
             "runtime starts with the same draws each time it loads the file");
  const Shape shape = out.shape(Out());
  if (const std::optional<Ints> sizes = shape.numbers(); sizes && !sizes->empty()) {
    return {out, out.emit(op, {}, {{"shape", *sizes}})};
  }
  return {out, out.emit(op + "Like", {out.filled(shape, 0, DType::float32)})};
}

}  // namespace

Expr uniform_noise(Emitter& out) { return noise(out, "RandomUniform"); }
Expr normal_noise(Emitter& out) { return noise(out, "RandomNormal"); }
Expr exponential_noise(Emitter& out) { return -logarithm(1 - uniform_noise(out)); }

Expr draw_uniform(Emitter& out, const Exprs& low_and_high) {
  const Expr width = low_and_high[1] - low_and_high[0];
  return uniform_noise(out) * width + low_and_high[0];
}

Expr draw_normal(Emitter& out, const Exprs& mean_and_deviation) {
  return normal_noise(out) * mean_and_deviation[1] + mean_and_deviation[0];
}

void lower_draw(Emitter& out, Draw draw, const Exprs& parameters) {
  if (draw == nullptr) Emitter::block("ONNX cannot draw from this distribution");
  if (out.dtype(Out()) == DType::float64) out.caveat(Severity::note, "the numbers are drawn in float32");
  Exprs floats;
  floats.reserve(parameters.size());
  for (const Expr& parameter : parameters) floats.push_back(parameter.cast(DType::float32));
  out.fit_output(draw(out, floats));
}

}  // namespace mxviz::mxnet_ops::math
