#include <algorithm>
#include <utility>

#include "diag/limits.h"
#include "mxnet_ops/neural/families.h"
#include "mxnet_ops/neural/subgraph.h"
#include "mxnet_ops/neural/support.h"

namespace mxviz::mxnet_ops::neural {
namespace {

template <typename T>
std::vector<T> picked(const std::vector<T>& all, const Ints& indices) {
  std::vector<T> some;
  some.reserve(indices.size());
  for (const int64_t index : indices) some.push_back(all[index]);
  return some;
}

// Places in a list of `size` things.
Ints locations(AttrReader& attrs, std::string_view key, size_t size) {
  const double last = static_cast<double>(size) - 1;
  Ints result = attrs.required<Ints>(key, {.low = 0, .high = last});
  std::erase_if(result, [&](int64_t index) { return index < 0 || std::cmp_greater_equal(index, size); });
  return result;
}

class ControlFlow : public MxnetOperator {
 public:
  Ports ports() const override { return {.inputs = inputs_, .outputs = numbered_outputs(output_count_)}; }
  void infer_types(ShapeContext& /*ctx*/) const override {}  // they cross into the subgraphs with the shapes

 protected:
  // `num_args` counts the subgraphs too.
  ControlFlow(AttrReader& attrs, size_t subgraphs)
      : inputs_(
            numbered_inputs(std::max(attrs.count("num_args", std::nullopt, subgraphs), subgraphs) - subgraphs, "data")),
        output_count_(attrs.count("num_outputs")) {}

  // One subgraph, and the node's input that each of its free variables stands for.
  struct Call {
    size_t subgraph;
    Ints inputs;
  };

  Call bind(AttrReader& attrs, size_t subgraph, std::string_view key, Ints inputs, size_t heads) {
    const Graph& graph = subgraph_of(attrs, subgraph);
    const std::vector<InputPort> variables = ports_of(graph);
    if (variables.size() != inputs.size() || graph.heads.size() != heads) {
      attrs.reject(key, fmt::format("subgraph {} has {} inputs and {} outputs, but the attributes give it {} and {}",
                                    subgraph, variables.size(), graph.heads.size(), inputs.size(), heads));
    } else {
      for (size_t i = 0; i < inputs.size(); ++i) {
        const Slot slot = variables[i].slot;
        if (slot == Slot::weight || slot == Slot::state) inputs_[inputs[i]].slot = Slot::weight;
      }
    }
    return {.subgraph = subgraph, .inputs = std::move(inputs)};
  }

  Call bind(AttrReader& attrs, size_t subgraph, std::string_view key, size_t heads) {
    return bind(attrs, subgraph, key, locations(attrs, key, inputs_.size()), heads);
  }

  // Exchanges facts about the inputs with the subgraph, and returns those of its heads.
  static std::vector<TensorFacts> infer_call(ShapeContext& ctx, const Call& call, std::vector<TensorFacts> heads = {}) {
    Boundary known{.outputs = std::move(heads)};
    for (const int64_t input : call.inputs) known.inputs.push_back(shape_and_type(ctx, In(input)));
    Boundary found = ctx.infer_subgraph(call.subgraph, known);
    for (size_t i = 0; i < call.inputs.size(); ++i) unify_both(ctx, In(call.inputs[i]), found.inputs[i]);
    return std::move(found.outputs);
  }

  static void infer_condition(ShapeContext& ctx, const Call& call) {
    const Shape shape = infer_call(ctx, call).front().shape;
    if (surely_different(shape.elements(), 1)) ctx.fail("the condition must be one number, but is {}", shape.str());
  }

  static std::vector<TensorFacts> output_types(const NodeFacts& facts) {
    std::vector<TensorFacts> types(facts.output_count());
    for (size_t i = 0; i < types.size(); ++i) types[i].dtype = facts.dtype(Out(i));
    return types;
  }

  static Value lower_condition(Emitter& out, const Call& call, const Values& inputs) {
    const Value value = out.inline_subgraph(call.subgraph, picked(inputs, call.inputs)).front();
    return out.reshape(out.cast(value, DType::boolean), Shape::scalar());
  }

  std::vector<InputPort> inputs_;
  size_t output_count_;
};

// The inputs are the sequences, the first states, then the rest. The outputs are the stacked ones, then the states.
class Foreach final : public ControlFlow {
 public:
  Foreach(AttrReader& attrs, bool numpy)
      : ControlFlow(attrs, 1), stacked_(attrs.count("num_out_data", std::nullopt, 0)) {
    const Ints sequences = locations(attrs, "in_data_locs", inputs_.size());
    const Ints states = locations(attrs, "in_state_locs", inputs_.size());
    variables_ = joined(joined(sequences, states), locations(attrs, "remain_locs", inputs_.size()));
    sequences_ = sequences.size();
    const size_t state_outputs = output_count_ - std::min(stacked_, output_count_);
    state_sources_ = numpy ? locations(attrs, "in_state_index", state_outputs)
                           : axes_between(0, static_cast<int64_t>(state_outputs));

    Ints inputs(inputs_.size(), -1);
    for (size_t i = 0; i < std::min(variables_.size(), inputs.size()); ++i)
      inputs[variables_[i]] = static_cast<int64_t>(i);
    if (sequences.empty() || stacked_ > output_count_ || state_sources_.size() != states.size() ||
        variables_.size() != inputs.size() || std::ranges::count(inputs, -1) != 0) {
      attrs.reject("in_data_locs",
                   fmt::format("{} sequences and {} states do not fit the node's {} inputs and {} outputs",
                               sequences.size(), states.size(), inputs.size(), output_count_));
    } else {
      body_ = bind(attrs, 0, "in_data_locs", inputs, output_count_);
    }
  }

  void infer_shapes(ShapeContext& ctx) const override {
    Dim steps;
    for (size_t i = 0; i < sequences_; ++i) {
      const Shape shape = with_rank_at_least(ctx, In(i), 1);
      if (shape.has_rank()) steps = ctx.same(steps, shape[0], "the number of steps");
    }
    for (size_t i = 0; i < state_sources_.size(); ++i) {
      ctx.same_shape({In(sequences_ + i), Out(state_head(i))});
      ctx.same_type({In(sequences_ + i), Out(state_head(i))});
    }
    const Boundary found = ctx.infer_subgraph(0, one_step(ctx));
    for (size_t i = 0; i < variables_.size(); ++i) {
      TensorFacts facts = found.inputs[variables_[i]];
      if (i < sequences_) facts.shape = sequence_of(facts.shape, steps, ctx.shape(In(i)));
      unify_both(ctx, In(i), facts);
    }
    for (size_t i = 0; i < output_count_; ++i) {
      TensorFacts facts = found.outputs[i];
      if (i < stacked_) facts.shape = facts.shape.inserted(0, steps);
      unify_both(ctx, Out(i), facts);
    }
  }

  Dim macs(const NodeFacts& facts) const override {
    return facts.shape(In(0)).until(1).elements() * facts.subgraph_macs(0);
  }

  void lower(Emitter& out) const override {
    const Values inputs = out.inputs();
    const size_t states = state_sources_.size();
    // Heads that feed no state are stacked, and of a state among them the last entry is taken.
    std::vector<bool> feeds_state(output_count_);
    Ints heads;
    for (size_t i = 0; i < states; ++i) {
      heads.push_back(static_cast<int64_t>(state_head(i)));
      feeds_state[state_head(i)] = true;
    }
    for (size_t i = 0; i < output_count_; ++i) {
      if (!feeds_state[i]) heads.push_back(static_cast<int64_t>(i));
    }
    const auto step = [&](const Values& parameters) {
      Values current = inputs;
      for (size_t i = 0; i < states; ++i) current[sequences_ + i] = parameters[i];
      for (size_t i = 0; i < sequences_; ++i)
        current[i] = out.reshape(parameters[states + i], entry_of(out.shape(In(i))));
      return picked(out.inline_subgraph(0, picked(current, body_.inputs)), heads);
    };
    const auto first_state = inputs.begin() + static_cast<ptrdiff_t>(sequences_);
    const Values results = scan(out, Values(first_state, first_state + std::ssize(state_sources_)),
                                Values(inputs.begin(), first_state), heads.size() - states, /*backwards=*/false, step);
    for (size_t i = 0; i < heads.size(); ++i) {
      const bool last_only = i >= states && std::cmp_greater_equal(heads[i], stacked_);
      out.set_output(heads[i], last_only ? entry(out, results[i], 0, -1) : results[i]);
    }
  }

  std::string title() const override { return "foreach"; }

 private:
  size_t state_head(size_t state) const { return stacked_ + state_sources_[state]; }

  // An entry of a vector has the shape (1,), in NumPy mode too.
  static Shape entry_of(const Shape& sequence) {
    return sequence.has_rank() && sequence.rank() == 1 ? Shape{1} : sequence.from(1);
  }

  static Shape sequence_of(const Shape& entry, const Dim& steps, const Shape& known) {
    if (known.has_rank() && known.rank() == 1) return Shape{steps};
    return !known.has_rank() && !surely_different(entry, Shape{1}) ? Shape() : entry.inserted(0, steps);
  }

  Boundary one_step(const NodeFacts& facts) const {
    Boundary known{.inputs = std::vector<TensorFacts>(variables_.size())};
    for (size_t i = 0; i < variables_.size(); ++i) {
      TensorFacts& input = known.inputs[variables_[i]] = shape_and_type(facts, In(i));
      if (i < sequences_) input.shape = entry_of(input.shape);
    }
    for (size_t i = 0; i < output_count_; ++i) {
      TensorFacts& output = known.outputs.emplace_back(shape_and_type(facts, Out(i)));
      if (i < stacked_) output.shape = output.shape.from(1);
    }
    return known;
  }

  size_t stacked_, sequences_;
  Ints variables_;      // of the body, for each input
  Ints state_sources_;  // for each state input, the state output that it takes after a step
  Call body_{};
};

// The outputs are the stacked ones, then the loop's variables.
class WhileLoop final : public ControlFlow {
 public:
  explicit WhileLoop(AttrReader& attrs)
      : ControlFlow(attrs, 2),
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
  explicit Cond(AttrReader& attrs)
      : ControlFlow(attrs, 3),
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
  catalogue.add<Foreach>("_foreach", Family::control, false);
  catalogue.add<Foreach>("_npx_foreach", Family::control, true);
  for (const char* name : {"_while_loop", "_npx_while_loop"}) catalogue.add<WhileLoop>(name, Family::control);
  for (const char* name : {"_cond", "_npx_cond"}) catalogue.add<Cond>(name, Family::control);
}

}  // namespace mxviz::mxnet_ops::neural
