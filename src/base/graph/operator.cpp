#include "base/graph/operator.h"

#include "base/graph/emitter.h"

namespace mxviz {

void Operator::infer_types(ShapeContext& ctx) const { ctx.all_same_type(); }

Dim Operator::macs(const NodeFacts& /*facts*/) const { return 0; }

void Operator::lower(Emitter& /*out*/) const { Emitter::block("mxviz has no ONNX form for this operator"); }

}  // namespace mxviz
