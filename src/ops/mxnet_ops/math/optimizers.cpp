// The steps of optimizers. They belong to training, so they are read and drawn, but not exported.
#include <algorithm>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/attributes.h"

namespace mxviz::mxnet_ops::math {
namespace {

// The inputs for one weight are `data`, then `states`. After those of all weights come the `shared` ones.
struct UpdateInputs {
  std::string_view states;
  std::string_view shared;
  std::string_view count_key;  // the attribute that says how many weights there are, if there may be several
  std::string_view data = "weight grad";
  bool states_by_row = false;  // so not of the weight's shape
};

class Update : public MxnetOperator {
 public:
  Update(AttrReader& attrs, const UpdateInputs& inputs, const Settings& settings)
      : inputs_(inputs), weights_(inputs.count_key.empty() ? 1 : attrs.count(inputs.count_key, 1)) {
    read_settings(attrs, settings);
  }

  Ports ports() const override {
    Ports ports = {.outputs = numbered_outputs(weights_)};
    for (size_t weight = 0; weight < weights_; ++weight) {
      for (InputPort port : one_weight()) {
        if (!inputs_.count_key.empty()) port.name += fmt::format("_{}", weight);
        ports.inputs.push_back(port);
      }
    }
    std::ranges::copy(data_inputs(inputs_.shared), std::back_inserter(ports.inputs));
    return ports;
  }

  void infer_shapes(ShapeContext& ctx) const override {
    const size_t stride = one_weight().size();
    for (size_t weight = 0; weight < weights_; ++weight) {
      const Shape shape = ctx.same_shape({In(weight * stride), In((weight * stride) + 1), Out(weight)});
      for (const Port state : states_of(ctx, weight)) ctx.unify(state, inputs_.states_by_row ? Shape() : shape);
    }
  }

  // Beside a float32 copy of the weight the states are float32, and so is the result of a step that only reads the
  // copy.
  void infer_types(ShapeContext& ctx) const override {
    const size_t stride = one_weight().size();
    const bool reads_copy = inputs_.shared == "weight32";
    const bool has_copy = reads_copy || inputs_.states.ends_with("weight32");
    for (size_t weight = 0; weight < weights_; ++weight) {
      const MaybeDType dtype =
          reads_copy ? ctx.unify(Out(), DType::float32) : ctx.same_type({In(weight * stride), Out(weight)});
      for (const Port state : states_of(ctx, weight)) ctx.unify(state, has_copy ? DType::float32 : dtype);
    }
  }

 private:
  std::vector<InputPort> one_weight() const {
    std::vector<InputPort> ports = data_inputs(inputs_.data);
    for (const InputPort& state : data_inputs(inputs_.states)) ports.push_back({state.name, Slot::state});
    return ports;
  }

  std::vector<Port> states_of(const NodeFacts& facts, size_t weight) const {
    const size_t stride = one_weight().size();
    std::vector<Port> states;
    for (size_t input = weight * stride; input < (weight + 1) * stride; ++input) {
      if (facts.node().slot(input) == Slot::state) states.push_back(In(input));
    }
    return states;
  }

  UpdateInputs inputs_;
  size_t weights_;
};

class ResetArrays : public MxnetOperator {
 public:
  explicit ResetArrays(AttrReader& attrs) : count_(attrs.count("num_arrays")) {}

  Ports ports() const override {
    Ports ports = {numbered_inputs(count_, "array_"), {}};
    for (InputPort& port : ports.inputs) port.slot = Slot::state;
    return ports;
  }
  void infer_shapes(ShapeContext& /*ctx*/) const override {}

 private:
  size_t count_;
};

Settings operator+(Settings front, const Settings& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

void add_update(Catalogue& catalogue, std::string_view names, const UpdateInputs& inputs, const Settings& settings) {
  catalogue.add<Update>(names, Family::training, inputs, settings);
}

Settings clipping() { return {takes("clip_gradient", -1.0)}; }
Settings gradient_scaling() { return Settings{takes("rescale_grad", 1.0)} + clipping(); }
Settings one_step() { return Settings{needs("lr"), takes("wd", 0.0)} + gradient_scaling(); }
Settings two_moments(double epsilon) { return {takes("beta1", 0.9), takes("beta2", 0.999), takes("epsilon", epsilon)}; }

void add_gradient_descent(Catalogue& catalogue) {
  const Settings momentum = {takes("momentum", 0.0)};
  const Settings lazy = one_step() + Settings{takes("lazy_update", true)};
  add_update(catalogue, "sgd_update _sparse_sgd_update", {}, lazy);
  add_update(catalogue, "sgd_mom_update _sparse_sgd_mom_update", {"mom"}, lazy + momentum);
  add_update(catalogue, "mp_sgd_update", {"weight32"}, lazy);
  add_update(catalogue, "mp_sgd_mom_update", {"mom weight32"}, lazy + momentum);
  add_update(catalogue, "nag_mom_update", {"mom"}, one_step() + momentum);
  add_update(catalogue, "mp_nag_mom_update", {"mom weight32"}, one_step() + momentum);
  add_update(catalogue, "signsgd_update", {}, one_step());
  add_update(catalogue, "signum_update", {"mom"}, one_step() + momentum + Settings{takes("wd_lh", 0.0)});

  const auto add_multi = [&](std::string_view name, std::string_view states, const Settings& own) {
    const Settings rates = {needs<Floats>("lrs"), needs<Floats>("wds")};
    add_update(catalogue, name, {states, "", "num_weights"}, rates + own + gradient_scaling());
    add_update(catalogue, fmt::format("preloaded_{}", name), {states, "lrs wds", "num_weights"},
               own + gradient_scaling());
  };
  add_multi("multi_sgd_update", "", {});
  add_multi("multi_sgd_mom_update", "mom", momentum);
  add_multi("multi_mp_sgd_update", "weight32", {});
  add_multi("multi_mp_sgd_mom_update", "mom weight32", momentum);
  add_update(catalogue, "multi_lars", {.data = "lrs weights_sum_sq grads_sum_sq wds"},
             {needs("eta"), needs("eps"), takes("rescale_grad", 1.0)});
}

void add_adaptive_steps(Catalogue& catalogue) {
  add_update(catalogue, "adam_update _sparse_adam_update", {"mean var"},
             one_step() + two_moments(1e-8) + Settings{takes("lazy_update", true)});
  for (const std::string_view name : {"adamw", "adabelief"}) {
    const Settings common = two_moments(1e-8) + clipping();
    const Settings one = Settings{needs("lr"), takes("wd", 0.0), needs("eta")} + common;
    const Settings many = Settings{needs<Floats>("lrs"), needs<Floats>("wds"), needs<Floats>("etas")} + common;
    add_update(catalogue, fmt::format("_{}_update", name), {"mean var", "rescale_grad"}, one);
    add_update(catalogue, fmt::format("_mp_{}_update", name), {"mean var weight32", "rescale_grad"}, one);
    add_update(catalogue, fmt::format("_multi_{}_update", name), {"mean var", "rescale_grad", "num_weights"}, many);
    add_update(catalogue, fmt::format("_multi_mp_{}_update", name),
               {"mean var weight32", "rescale_grad", "num_weights"}, many);
  }

  // MXNet 2 renamed gamma1 to rho, and gamma2 to momentum.
  const Settings rmsprop = one_step() + Settings{takes("gamma1", 0.95), takes("rho", 0.95), takes("epsilon", 1e-8),
                                                 takes("clip_weights", -1.0)};
  add_update(catalogue, "rmsprop_update", {"n"}, rmsprop);
  add_update(catalogue, "rmspropalex_update", {"n g delta"},
             rmsprop + Settings{takes("gamma2", 0.9), takes("momentum", 0.9)});
  add_update(catalogue, "ftrl_update _sparse_ftrl_update", {"z n"},
             one_step() + Settings{takes("lamda1", 0.01), takes("beta", 1.0)});
  add_update(catalogue, "ftml_update", {"d v z"},
             {needs("lr"), takes("beta1", 0.6), takes("beta2", 0.999), takes("epsilon", 1e-8), needs<int64_t>("t"),
              takes("wd", 0.0), takes("rescale_grad", 1.0), takes("clip_grad", -1.0)});
  add_update(catalogue, "_sparse_adagrad_update", {"history"}, one_step() + Settings{takes("epsilon", 1e-7)});
  add_update(catalogue, "_contrib_group_adagrad_update", {.states = "history", .states_by_row = true},
             Settings{needs("lr"), takes("epsilon", 1e-5)} + gradient_scaling());
}

void add_layerwise_steps(Catalogue& catalogue) {
  const Settings moments = two_moments(1e-6) + gradient_scaling();
  const Settings corrected = {takes("bias_correction", true)};
  const Settings bounds = {takes("lower_bound", -1.0), takes("upper_bound", -1.0)};
  const Settings first = Settings{needs<int64_t>("t"), needs("wd")} + moments + corrected;
  const Settings second = Settings{needs("lr")} + bounds;
  add_update(catalogue, "lamb_update_phase1", {"mean var"}, first);
  add_update(catalogue, "mp_lamb_update_phase1", {"mean var", "weight32"}, first);
  add_update(catalogue, "lamb_update_phase2", {.data = "weight g r1 r2"}, second);
  add_update(catalogue, "mp_lamb_update_phase2", {.states = "weight32", .data = "weight g r1 r2"}, second);

  const Settings many =
      Settings{needs<Floats>("learning_rates"), needs<Floats>("wds"), needs<Ints>("step_count")} + moments + bounds;
  add_update(catalogue, "_multi_lamb_update", {"mean var", "", "num_tensors"}, many + corrected);
  add_update(catalogue, "_multi_mp_lamb_update", {"mean var weight32", "", "num_tensors"}, many + corrected);
  add_update(catalogue, "_multi_lans_update", {"mean var", "", "num_tensors"}, many);
  add_update(catalogue, "_multi_mp_lans_update", {"mean var weight32", "", "num_tensors"}, many);
}

}  // namespace

void add_optimizers(Catalogue& catalogue) {
  add_gradient_descent(catalogue);
  add_adaptive_steps(catalogue);
  add_layerwise_steps(catalogue);
  catalogue.add<ResetArrays>("reset_arrays", Family::training).infers = false;
}

}  // namespace mxviz::mxnet_ops::math
