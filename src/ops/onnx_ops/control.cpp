#include <algorithm>

#include "ops/onnx_ops/bodies.h"
#include "ops/onnx_ops/definition.h"
#include "ops/onnx_ops/kernels/kernels.h"

namespace mxviz::onnx_ops {
namespace {

void require_body(const Node& node, std::string_view name, size_t parameters, size_t results) {
  const Subgraph& body = node.subgraphs[subgraph_named(node, name)];
  const size_t has = body.graph->free_variables().size() - body.captures;
  if (has == parameters && body.graph->heads.size() == results) return;
  throw Fault("wiring", fmt::format("the {} has {} inputs and {} outputs, but this {} needs {} and {}", name, has,
                                    body.graph->heads.size(), node.op, parameters, results));
}

// Infers inside a subgraph, given what is known of its own inputs, and returns its results.
std::vector<TensorFacts> run_body(ShapeContext& ctx, std::string_view name, std::vector<TensorFacts> inputs) {
  const Node& node = ctx.node();
  const size_t index = subgraph_named(node, name);
  const size_t first = first_capture(node, index);
  for (size_t capture = 0; capture < node.subgraphs[index].captures; ++capture) {
    inputs.push_back(ctx.facts(In(first + capture)));
  }
  const Graph& body = *node.subgraphs[index].graph;
  const std::vector<NodeId> variables = body.free_variables();
  for (size_t input = 0; input < inputs.size(); ++input) {
    const Node& variable = body[variables[input]];
    if (!variable.declared_dtype || !inputs[input].dtype || variable.declared_dtype == inputs[input].dtype) continue;
    throw Fault("declared-dtype", fmt::format("its {} declares '{}' as {}, but is given {}", name, variable.name,
                                              name_of(*variable.declared_dtype), name_of(*inputs[input].dtype)));
  }
  return ctx.infer_subgraph(index, {.inputs = std::move(inputs)}).outputs;
}

// For a subgraph that some inputs may never reach. Shapes that do not fit in it then only fail where it runs.
std::optional<std::vector<TensorFacts>> try_body(ShapeContext& ctx, std::string_view name,
                                                 std::vector<TensorFacts> inputs) {
  try {
    return run_body(ctx, name, std::move(inputs));
  } catch (const Fault& fault) {
    if (fault.finding.code != "shape") throw;
    ctx.warn("failing-subgraph", fmt::format("it fails whenever its {} runs: {}", name, fault.finding.message),
             "correct that subgraph, unless no input ever leads there");
    return std::nullopt;
  }
}

// What holds of a tensor that has one shape or the other.
Shape either_shape(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank() || a.rank() != b.rank()) return {};
  Shape shape = a;
  for (int64_t axis = 0; axis < a.rank(); ++axis) {
    if (!surely_equal(a[axis], b[axis])) shape[axis] = {};
  }
  return shape;
}

void complete_if(Node& node) {
  for (const char* branch : {"then_branch", "else_branch"}) require_body(node, branch, 0, node.outputs.size());
}

void infer_if(ShapeContext& ctx) {
  const Dim condition = scalar_of(ctx.facts(In(0)));
  std::optional<std::vector<TensorFacts>> first;
  std::optional<std::vector<TensorFacts>> second;
  if (condition.is_number()) {  // a branch that is never taken need not fit the shapes
    first = second = run_body(ctx, condition == Dim(0) ? "else_branch" : "then_branch", {});
  } else {
    first = try_body(ctx, "then_branch", {});
    second = first ? try_body(ctx, "else_branch", {}) : run_body(ctx, "else_branch", {});
    if (!first || !second) return;
  }
  for (size_t index = 0; index < ctx.output_count(); ++index) {
    ctx.unify(Out(index), (*first)[index].dtype);
    ctx.unify(Out(index), (*second)[index].dtype);
    ctx.unify(Out(index), either_shape((*first)[index].shape, (*second)[index].shape));
  }
}

Dim if_macs(const NodeFacts& node) {
  return surely_equal(node.subgraph_macs(0), node.subgraph_macs(1)) ? node.subgraph_macs(0) : Dim();
}

void complete_loop(Node& node) {
  require_body(node, "body", 2 + carried_count(node), 1 + std::max(node.outputs.size(), carried_count(node)));
}

// The number of iterations, unless the body can stop early.
Dim trip_count(const NodeFacts& node) {
  const Node& loop = node.node();
  const Graph& body = *loop.subgraphs.front().graph;
  TensorRef goes_on = body.heads.front();
  while (body[goes_on.node].op == "Identity" && body[goes_on.node].rule) goes_on = body[goes_on.node].inputs.front();
  const std::optional<Array>& value = body[goes_on.node].value;
  const bool never_stops =
      value ? value->size() == 1 && value->integer(0) != 0 : goes_on.node == body.free_variables()[1];
  const size_t own = own_input_count(loop);
  const bool starts = own < 2 || !node.has(In(1)) || scalar_of(node.facts(In(1))) == Dim(1);
  return own > 0 && never_stops && starts ? max(scalar_of(node.facts(In(0))), 0) : Dim();
}

bool surely_starts(const NodeFacts& loop) {
  const size_t own = own_input_count(loop.node());
  const auto permits = [&](size_t input) {
    return input >= own || !loop.has(In(input)) || surely_less(0, scalar_of(loop.facts(In(input))));
  };
  return permits(0) && permits(1);
}

void infer_loop(ShapeContext& ctx) {
  const size_t carried = carried_count(ctx.node());
  // A carried tensor may change its shape on the way, so the body is told only its dtype.
  std::vector<TensorFacts> inputs = {{.dtype = DType::int64}, {.dtype = DType::boolean}};
  for (size_t index = 0; index < carried; ++index) inputs.push_back({.dtype = ctx.dtype(In(2 + index))});
  const auto results = surely_starts(ctx) ? run_body(ctx, "body", inputs) : try_body(ctx, "body", inputs);
  if (!results) return;
  const Dim trips = trip_count(ctx);
  for (size_t index = 0; index < ctx.output_count(); ++index) {
    const TensorFacts& result = (*results)[1 + index];
    ctx.unify(Out(index), result.dtype);
    if (index < carried) {
      ctx.unify(Out(index), ctx.dtype(In(2 + index)));
      ctx.unify(Out(index), either_shape(ctx.shape(In(2 + index)), result.shape));
    } else {
      ctx.unify(Out(index), result.shape.inserted(0, trips));
    }
  }
}

Dim repeated_macs(const NodeFacts& node, const Dim& trips) {
  return node.subgraph_macs(0) == Dim(0) ? Dim(0) : node.subgraph_macs(0) * trips;
}

void complete_scan(Node& node) {
  const int64_t scanned = int_of(node, "num_scan_inputs");
  if (scanned < 1 || static_cast<size_t>(scanned) > own_input_count(node)) {
    throw Fault("attribute", fmt::format("num_scan_inputs is {} for {} inputs", scanned, own_input_count(node)));
  }
  require_body(node, "body", own_input_count(node), std::max(node.outputs.size(), state_count(node)));
}

Dim scan_length(const NodeFacts& node, size_t sequence) {
  const Shape shape = node.shape(In(state_count(node.node()) + sequence));
  return shape.has_rank() ? shape[scan_setting(node.node(), "scan_input_axes", sequence)] : Dim();
}

void infer_scan(ShapeContext& ctx) {
  const Node& scan = ctx.node();
  const size_t states = state_count(scan);
  std::vector<TensorFacts> inputs;
  Dim length;
  for (size_t index = 0; index < own_input_count(scan); ++index) {
    inputs.push_back({.shape = ctx.shape(In(index)), .dtype = ctx.dtype(In(index))});
    if (index < states) continue;
    length = ctx.same(length, scan_length(ctx, index - states), "the length of the sequences");
    inputs.back().shape = inputs.back().shape.without(scan_setting(scan, "scan_input_axes", index - states));
  }
  const std::vector<TensorFacts> results = run_body(ctx, "body", std::move(inputs));
  for (size_t index = 0; index < ctx.output_count(); ++index) {
    const Shape& shape = results[index].shape;
    ctx.unify(Out(index), results[index].dtype);
    ctx.unify(Out(index), index < states
                              ? ctx.shape(In(index))
                              : shape.inserted(scan_setting(scan, "scan_output_axes", index - states), length));
  }
}

// clang-format off
constexpr Definition kControl[] = {
    {.name = "If", .family = Family::control, .ports = "cond:bool:single -> outputs...:*", .infer = infer_if,
     .complete = complete_if, .macs = if_macs, .evaluate_metered = kernels::branch},
    {.name = "Loop", .family = Family::control, .ports = "M?:int64 cond?:bool initial?...:* -> outputs...:*",
     .infer = infer_loop, .complete = complete_loop,
     .macs = [](const NodeFacts& node) { return repeated_macs(node, trip_count(node)); },
     .evaluate_metered = kernels::loop},
    {.name = "Scan", .family = Family::control, .ports = "inputs...:* -> outputs...:*",
     .attributes = "num_scan_inputs:int! scan_input_axes:ints scan_input_directions:ints scan_output_axes:ints "
                   "scan_output_directions:ints",
     .infer = infer_scan, .complete = complete_scan,
     .macs = [](const NodeFacts& node) { return repeated_macs(node, scan_length(node, 0)); },
     .evaluate_metered = kernels::scan},
};
// clang-format on

}  // namespace

Definitions control_operators() { return kControl; }

}  // namespace mxviz::onnx_ops
