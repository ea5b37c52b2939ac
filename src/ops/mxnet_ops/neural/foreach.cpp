#include <algorithm>
#include <iterator>
#include <utility>

#include "ops/mxnet_ops/neural/control_flow.h"
#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/subgraph.h"
#include "ops/mxnet_ops/shared/loops.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::neural {
namespace {

// The inputs are the sequences, the first states, then the rest. The outputs are the stacked ones, then the states.
class Foreach final : public ControlFlow {
 public:
  Foreach(AttrReader& attrs, Spelling spelling)
      : ControlFlow(attrs, 1, spelling), stacked_(attrs.count("num_out_data", std::nullopt, 0)) {
    const Ints sequences = locations(attrs, "in_data_locs", inputs_.size());
    const Ints states = locations(attrs, "in_state_locs", inputs_.size());
    variables_ = joined(joined(sequences, states), locations(attrs, "remain_locs", inputs_.size()));
    sequences_ = sequences.size();
    const size_t state_outputs = output_count_ - std::min(stacked_, output_count_);
    state_sources_ = spelling == Spelling::npx ? locations(attrs, "in_state_index", state_outputs)
                                               : all_axes(static_cast<int64_t>(state_outputs));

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
    // OpenVINO cannot load a Scan that reads a computed tensor from outside, so those are states that never change.
    const Ints unchanging = computed_rest(out);
    const auto first_state = static_cast<int64_t>(sequences_);
    const Ints carried = joined(unchanging, axes_between(first_state, first_state + std::ssize(state_sources_)));
    const auto step = [&](const Values& parameters) {
      Values current = inputs;
      for (size_t i = 0; i < carried.size(); ++i) current[carried[i]] = parameters[i];
      for (size_t i = 0; i < sequences_; ++i)
        current[i] = out.reshape(parameters[carried.size() + i], entry_of(out.shape(In(i))));
      Values results = picked(current, unchanging);
      std::ranges::copy(picked(out.inline_subgraph(0, picked(current, body_.inputs)), heads),
                        std::back_inserter(results));
      return results;
    };
    const Values results = scan(out, picked(inputs, carried), picked(inputs, all_axes(first_state)),
                                heads.size() - states, /*backwards=*/false, step);
    for (size_t i = 0; i < heads.size(); ++i) {
      const Expr result(out, results[unchanging.size() + i]);
      const bool last_only = i >= states && std::cmp_greater_equal(heads[i], stacked_);
      out.set_output(heads[i], last_only ? result.at(0, -1) : result);
    }
  }

  std::string title() const override { return "foreach"; }

 private:
  size_t state_head(size_t state) const { return stacked_ + state_sources_[state]; }

  // The inputs that are neither sequences, states nor constants.
  Ints computed_rest(const Emitter& out) const {
    Ints rest;
    for (size_t i = sequences_ + state_sources_.size(); i < out.input_count(); ++i) {
      if (!out.producer(out.input(i)).value) rest.push_back(static_cast<int64_t>(i));
    }
    return rest;
  }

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
  Call body_;
};

}  // namespace

void add_foreach(Catalogue& catalogue) {
  catalogue.add<Foreach>("_foreach", Family::control, Spelling::classic);
  catalogue.add<Foreach>("_npx_foreach", Family::control, Spelling::npx);
}

}  // namespace mxviz::mxnet_ops::neural
