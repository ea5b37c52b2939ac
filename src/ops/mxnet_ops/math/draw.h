// Random numbers in ONNX, which has uniform and normal ones to make others from.
#pragma once

#include <vector>

#include "ops/mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops::math {

// Both sources give float32 of the output's shape.
Term uniform_noise(Emitter& out);  // from 0, below 1
Term normal_noise(Emitter& out);
Term exponential_noise(Emitter& out);

// Samples a distribution. Its parameters are float32, and broadcast to the output's shape.
using Draw = Term (*)(Emitter& out, const Terms& parameters);
Term draw_uniform(Emitter& out, const Terms& low_and_high);
Term draw_normal(Emitter& out, const Terms& mean_and_deviation);

void lower_draw(Emitter& out, Draw draw, const Terms& parameters);  // blocks where `draw` is null

}  // namespace mxviz::mxnet_ops::math
