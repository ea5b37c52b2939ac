#include "ops/mxnet_ops/neural/control_flow.h"

#include <algorithm>

#include "base/diag/limits.h"
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/subgraph.h"
#include "ops/mxnet_ops/shared/axes.h"

namespace mxviz::mxnet_ops::neural {

ControlFlow::ControlFlow(AttrReader& attrs, size_t subgraphs, Spelling spelling) {
  if (spelling == Spelling::npx && !attrs.has("num_args")) {
    attrs.reject("num_args", "MXNet 2 saved this operator without its attributes, so its wiring is lost",
                 "build the model with mx.sym.contrib's foreach, while_loop or cond");
  }
  const size_t counted_subgraphs = spelling == Spelling::classic ? subgraphs : 0;
  inputs_ = numbered_inputs(attrs.count("num_args", std::nullopt, counted_subgraphs) - counted_subgraphs, "data");
  output_count_ = attrs.count("num_outputs");
}

Ints ControlFlow::locations(AttrReader& attrs, std::string_view key, size_t size) {
  return attrs.required<Ints>(key, {.low = 0, .high = static_cast<double>(size) - 1});
}

Values ControlFlow::picked(const Values& all, const Ints& indices) {
  Values some;
  some.reserve(indices.size());
  for (const int64_t index : indices) some.push_back(all[index]);
  return some;
}

ControlFlow::Call ControlFlow::bind(AttrReader& attrs, size_t subgraph, std::string_view key, Ints inputs,
                                    size_t heads) {
  const Graph& graph = subgraph_of(attrs, subgraph);
  const std::vector<InputPort> variables = ports_of(graph);
  if (variables.size() != inputs.size() || graph.heads.size() != heads) {
    attrs.reject(key, fmt::format("subgraph {} has {} inputs and {} outputs, but the attributes give it {} and {}",
                                  subgraph, variables.size(), graph.heads.size(), inputs.size(), heads));
  } else {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Slot slot = variables[i].slot;
      if (slot == Slot::weight || slot == Slot::state)
        inputs_[inputs[i]] = {.name = variables[i].name, .slot = Slot::weight};
    }
  }
  return {.subgraph = subgraph, .inputs = std::move(inputs)};
}

ControlFlow::Call ControlFlow::bind(AttrReader& attrs, size_t subgraph, std::string_view key, size_t heads) {
  return bind(attrs, subgraph, key, locations(attrs, key, inputs_.size()), heads);
}

std::vector<TensorFacts> ControlFlow::infer_call(ShapeContext& ctx, const Call& call, std::vector<TensorFacts> heads) {
  Boundary known{.outputs = std::move(heads)};
  for (const int64_t input : call.inputs) known.inputs.push_back(shape_and_type(ctx, In(input)));
  Boundary found = ctx.infer_subgraph(call.subgraph, known);
  for (size_t i = 0; i < call.inputs.size(); ++i) unify_both(ctx, In(call.inputs[i]), found.inputs[i]);
  return std::move(found.outputs);
}

void ControlFlow::infer_condition(ShapeContext& ctx, const Call& call) {
  const Shape shape = infer_call(ctx, call).front().shape;
  if (surely_different(shape.elements(), 1)) ctx.fail("the condition must be one number, but is {}", shape.str());
}

std::vector<TensorFacts> ControlFlow::output_types(const NodeFacts& facts) {
  std::vector<TensorFacts> types(facts.output_count());
  for (size_t i = 0; i < types.size(); ++i) types[i].dtype = facts.dtype(Out(i));
  return types;
}

Value ControlFlow::lower_condition(Emitter& out, const Call& call, const Values& inputs) {
  const Value value = out.inline_subgraph(call.subgraph, picked(inputs, call.inputs)).front();
  return out.reshape(out.cast(value, DType::boolean), Shape::scalar());
}

namespace {

// The outputs are the stacked ones, then the loop's variables.
class WhileLoop final : public ControlFlow {
 public:
  WhileLoop(AttrReader& attrs, Spelling spelling)
      : ControlFlow(attrs, 2, spelling),
        stacked_(attrs.count("num_out_data", std::nullopt, 0)),
        most_steps_(attrs.required<int64_t>("max_iterations", at_least(1))),
        condition_(bind(attrs, 0, "cond_input_locs", 1)),
        body_(bind(attrs, 1, "func_input_locs", output_count_)),
        variables_(locations(attrs, "func_var_locs", body_.inputs.size())) {
    if (stacked_ + variables_.size() != output_count_) {
      attrs.reject("func_var_locs", fmt::format("{} stacked outputs and {} loop variables do not make {} outputs",
                                                stacked_, variables_.size(), output_count_));
    }
  }

  void infer_shapes(ShapeContext& ctx) const override {
    infer_condition(ctx, condition_);
    const std::vector<TensorFacts> heads = infer_call(ctx, body_, output_types(ctx));
    // The body is inferred for the first step. What it shows holds for all steps only if no variable changes shape.
    bool steady = true;
    for (size_t i = 0; i < variables_.size(); ++i) {
      ctx.unify(Out(stacked_ + i), heads[stacked_ + i].dtype);
      ctx.same_type({In(variable_input(i)), Out(stacked_ + i)});
      steady = steady && surely_equal(heads[stacked_ + i].shape, ctx.shape(In(variable_input(i))));
    }
    for (size_t i = 0; i < stacked_; ++i) {
      unify_both(ctx, Out(i), {.shape = heads[i].shape.inserted(0, most_steps_), .dtype = heads[i].dtype});
    }
    for (size_t i = stacked_; steady && i < output_count_; ++i) ctx.unify(Out(i), heads[i].shape);
  }

  Dim macs(const NodeFacts& facts) const override {
    return surely_equal(facts.subgraph_macs(0) + facts.subgraph_macs(1), 0) ? Dim(0) : Dim();
  }

  void lower(Emitter& out) const override {
    Values inputs = {out.size(most_steps_), lower_condition(out, condition_, out.inputs())};
    Emitter::Body body{
        .name = "body",
        .parameters = {{.shape = Shape::scalar(), .dtype = DType::int64},
                       {.shape = Shape::scalar(), .dtype = DType::boolean}},
        .write = [&](const Values& parameters) { return step(out, Values(parameters.begin() + 2, parameters.end())); }};
    for (size_t i = 0; i < variables_.size(); ++i) {
      if (!out.shape(Out(stacked_ + i)).is_known()) Emitter::block("its variables may change shape from step to step");
      inputs.push_back(out.input(variable_input(i)));
      body.parameters.push_back(shape_and_type(out, In(variable_input(i))));
    }
    const Values results = out.emit("Loop", inputs, {}, output_count_, {body});
    for (size_t i = 0; i < variables_.size(); ++i) out.fit_output(stacked_ + i, results[i]);
    for (size_t i = 0; i < stacked_; ++i) {
      if (out.wanted(i)) fill_up(out, i, results[variables_.size() + i]);
    }
  }

  std::string title() const override { return "while_loop"; }
  std::string detail() const override { return fmt::format("at most {} steps", most_steps_); }

 private:
  size_t variable_input(size_t variable) const { return body_.inputs[variables_[variable]]; }

  // Returns what the body of a Loop does: whether to go on, the variables, and the values to stack.
  Values step(Emitter& out, const Values& variables) const {
    Values inputs = out.inputs();
    Values arguments = picked(inputs, body_.inputs);
    for (size_t i = 0; i < variables.size(); ++i) arguments[variables_[i]] = variables[i];
    Values heads = out.inline_subgraph(body_.subgraph, arguments);
    std::ranges::rotate(heads, heads.begin() + static_cast<ptrdiff_t>(stacked_));
    for (size_t i = 0; i < variables.size(); ++i) inputs[variable_input(i)] = heads[i];
    return joined({lower_condition(out, condition_, inputs)}, heads);
  }

  void fill_up(Emitter& out, size_t output, Value stack) const {
    out.caveat(Severity::note,
               "after the last step, MXNet leaves stacked outputs undefined; the export has zeros there");
    const Value zeros = out.filled(out.shape(Out(output)), 0, out.dtype(stack));
    out.fit_output(output, out.slice(out.concat({stack, zeros}, 0), 0, 0, most_steps_));
  }

  size_t stacked_;
  int64_t most_steps_;
  Call condition_, body_;
  Ints variables_;  // which inputs of the body they are
};

class Cond final : public ControlFlow {
 public:
  Cond(AttrReader& attrs, Spelling spelling)
      : ControlFlow(attrs, 3, spelling),
        condition_(bind(attrs, 0, "cond_input_locs", 1)),
        then_(bind(attrs, 1, "then_input_locs", output_count_)),
        else_(bind(attrs, 2, "else_input_locs", output_count_)) {}

  void infer_shapes(ShapeContext& ctx) const override {
    infer_condition(ctx, condition_);
    const std::vector<TensorFacts> first = infer_call(ctx, then_, output_types(ctx));
    const std::vector<TensorFacts> second = infer_call(ctx, else_, output_types(ctx));
    for (size_t i = 0; i < output_count_; ++i) {
      ctx.unify(Out(i), first[i].dtype);
      ctx.unify(Out(i), second[i].dtype);
      // The branches need not agree.
      Shape shape = first[i].shape;
      const Shape& other = second[i].shape;
      if (!shape.is_known() || !other.is_known() || shape.rank() != other.rank()) continue;
      for (int64_t axis = 0; axis < shape.rank(); ++axis) {
        if (!surely_equal(shape[axis], other[axis])) shape[axis] = ctx.data_dependent(i * limits::kRank + axis);
      }
      ctx.unify(Out(i), shape);
    }
  }

  Dim macs(const NodeFacts& facts) const override {
    if (!surely_equal(facts.subgraph_macs(then_.subgraph), facts.subgraph_macs(else_.subgraph))) return {};
    return facts.subgraph_macs(condition_.subgraph) + facts.subgraph_macs(then_.subgraph);
  }

  void lower(Emitter& out) const override {
    const Values inputs = out.inputs();
    const auto branch = [&](const char* name, const Call& call) {
      return Emitter::Body{.name = name, .write = [&](const Values& /*parameters*/) {
                             return out.inline_subgraph(call.subgraph, picked(inputs, call.inputs));
                           }};
    };
    const Values results = out.emit("If", {lower_condition(out, condition_, inputs)}, {}, output_count_,
                                    {branch("then_branch", then_), branch("else_branch", else_)});
    for (size_t i = 0; i < output_count_; ++i) out.set_output(i, results[i]);
  }

  std::string title() const override { return "cond"; }

 private:
  Call condition_, then_, else_;
};

}  // namespace

void add_control_flow(Catalogue& catalogue) {
  catalogue.add<WhileLoop>("_while_loop", Family::control, Spelling::classic);
  catalogue.add<WhileLoop>("_npx_while_loop", Family::control, Spelling::npx);
  catalogue.add<Cond>("_cond", Family::control, Spelling::classic);
  catalogue.add<Cond>("_npx_cond", Family::control, Spelling::npx);
}

}  // namespace mxviz::mxnet_ops::neural
