#include "ops/mxnet_ops/neural/recurrent.h"

#include <algorithm>
#include <array>

#include "ops/mxnet_ops/neural/families.h"
#include "ops/mxnet_ops/neural/support.h"
#include "ops/mxnet_ops/shared/idioms.h"
#include "ops/mxnet_ops/shared/loops.h"
#include "ops/mxnet_ops/shared/shapes.h"

namespace mxviz::mxnet_ops::neural {

struct CellKind {
  std::string_view mode, title;
  const char* onnx;
  int64_t gates;
  std::array<int64_t, 4> onnx_order;  // where MXNet has each of ONNX's gates
  const char* activation = nullptr;
};

namespace {

constexpr std::array kCellKinds = std::to_array<CellKind>({
    {.mode = "lstm", .title = "LSTM", .onnx = "LSTM", .gates = 4, .onnx_order = {0, 3, 1, 2}},
    {.mode = "gru", .title = "GRU", .onnx = "GRU", .gates = 3, .onnx_order = {1, 0, 2}},
    {.mode = "rnn_tanh", .title = "RNN tanh", .onnx = "RNN", .gates = 1, .onnx_order = {0}, .activation = "Tanh"},
    {.mode = "rnn_relu", .title = "RNN relu", .onnx = "RNN", .gates = 1, .onnx_order = {0}, .activation = "Relu"},
});

const CellKind& cell_kind(std::string_view mode) { return *std::ranges::find(kCellKinds, mode, &CellKind::mode); }

// A matrix or a bias with its gates in ONNX's order, and an axis for the direction in front.
Value in_onnx_order(Emitter& out, const CellKind& kind, Value value) {
  const Shape shape = out.shape(value);
  if (kind.gates > 1) {
    const Ints order(kind.onnx_order.begin(), kind.onnx_order.begin() + kind.gates);
    value = Expr(out, value).reshape({kind.gates, shape.elements() / kind.gates}).gather(0, out.ints(order));
  }
  return out.reshape(value, shape.inserted(0, 1));
}

}  // namespace

Rnn::Rnn(AttrReader& attrs)
    : hidden_(attrs.required<int64_t>("state_size", at_least(1))),
      layers_(attrs.required<int64_t>("num_layers", at_least(1))),
      directions_(attrs.value_or<bool>("bidirectional", false) ? 2 : 1),
      kind_(cell_kind(attrs.choice("mode", {"lstm", "gru", "rnn_tanh", "rnn_relu"}))),
      shows_states_(attrs.value_or<bool>("state_outputs", false)),
      uses_length_(attrs.value_or<bool>("use_sequence_length", false)),
      projection_(attrs.optional<int64_t>("projection_size", at_least(1))),
      cell_min_(attrs.optional<double>("lstm_state_clip_min")),
      cell_max_(attrs.optional<double>("lstm_state_clip_max")) {
  attrs.value_or<double>("p", 0, {.low = 0, .high = 1});
  attrs.value_or<bool>("lstm_state_clip_nan", false);
}

bool Rnn::is_lstm() const { return kind_.mode == "lstm"; }

Ports Rnn::ports() const {
  Ports ports{.inputs = {{.name = "data"}, {.name = "parameters", .slot = Slot::weight}, {.name = "state"}}};
  if (is_lstm()) ports.inputs.push_back({.name = "state_cell"});
  if (uses_length_) ports.inputs.push_back({.name = "sequence_length"});
  if (shows_states_) ports.outputs.push_back({.suffix = "state_output"});
  if (shows_states_ && is_lstm()) ports.outputs.push_back({.suffix = "statecell_output"});
  return ports;
}

std::string Rnn::title() const { return std::string(kind_.title); }

std::string Rnn::detail() const {
  std::string text = std::to_string(hidden_);
  if (projection_) text += fmt::format(" to {}", *projection_);
  if (layers_ > 1) text += fmt::format(", {} layers", layers_);
  return directions_ == 2 ? text + ", both ways" : text;
}

Dim Rnn::gate_rows() const { return Dim(hidden_) * kind_.gates; }

Dim Rnn::input_width(const Dim& data_width, int64_t layer) const {
  return layer == 0 ? data_width : Dim(state_width()) * directions_;
}

// Of the first `layers` layers. In `parameters` all matrices come first, then all biases.
Dim Rnn::matrix_elements(const Dim& data_width, int64_t layers) const {
  if (layers == 0) return 0;
  const Dim inputs = data_width + input_width(data_width, 1) * (layers - 1);
  const Dim recurrent = gate_rows() * state_width() + Dim(projection_.value_or(0)) * hidden_;
  return (gate_rows() * inputs + recurrent * layers) * directions_;
}

void Rnn::infer_shapes(ShapeContext& ctx) const {
  const Shape data = ctx.ranked(In(0), 3);
  const Shape output = ctx.unify(Out(), Shape{data[0], data[1], Dim(state_width()) * directions_});
  const Shape state = ctx.unify(In(kState), Shape{state_count(), output[1], state_width()});
  ctx.unify(In(0), Shape{output[0], state[1], Dim()});
  ctx.unify(Out(1), state);
  if (is_lstm()) ctx.unify(Out(2), ctx.unify(In(kCell), state.with(2, hidden_)));
  if (uses_length_) ctx.unify(In(length_input()), Shape{state[1]});
  ctx.unify(In(kParameters), Shape{matrix_elements(data[2], layers_) + state_count() * gate_rows() * 2});
}

void Rnn::infer_types(ShapeContext& ctx) const {
  const MaybeDType dtype = ctx.same_type({In(0), In(kParameters), In(kState), Out(0), Out(1), Out(2)});
  if (is_lstm()) ctx.unify(In(kCell), dtype);
  if (uses_length_) type_like_data_by_default(ctx, In(length_input()));
}

Dim Rnn::macs(const NodeFacts& facts) const {
  const Shape data = facts.shape(In(0));
  if (!data.has_rank() || data.rank() != 3) return {};
  return data[0] * data[1] * matrix_elements(data[2], layers_);
}

Rnn::Weights Rnn::unpack(Emitter& out, int64_t layer, int64_t direction) const {
  const Dim data_width = out.shape(In(0))[2];
  const Dim layer_start = matrix_elements(data_width, layer);
  Dim offset = layer_start + (matrix_elements(data_width, layer + 1) - layer_start) / directions_ * direction;
  const auto next = [&](const Shape& shape) {
    const Dim begin = offset;
    offset = offset + shape.elements();
    return out.reshape(out.slice(out.input(kParameters), 0, begin, offset), shape);
  };
  Weights weights;
  weights.input = next({gate_rows(), input_width(data_width, layer)});
  weights.recurrent = next({gate_rows(), state_width()});
  if (projection_) weights.projection = next({*projection_, hidden_});
  offset = matrix_elements(data_width, layers_) + gate_rows() * 2 * (layer * directions_ + direction);
  weights.input_bias = next({gate_rows()});
  weights.recurrent_bias = next({gate_rows()});
  return weights;
}

Value Rnn::initial(Emitter& out, size_t input, int64_t layer) const {
  return out.slice(out.input(input), 0, layer * directions_, (layer + 1) * directions_);
}

Rnn::Results Rnn::lower_layer(Emitter& out, Value data, int64_t layer) const {
  Values input;
  Values recurrent;
  Values biases;
  for (int64_t direction = 0; direction < directions_; ++direction) {
    const Weights weights = unpack(out, layer, direction);
    input.push_back(in_onnx_order(out, kind_, weights.input));
    recurrent.push_back(in_onnx_order(out, kind_, weights.recurrent));
    biases.push_back(out.concat(
        {in_onnx_order(out, kind_, weights.input_bias), in_onnx_order(out, kind_, weights.recurrent_bias)}, 1));
  }
  const Value lengths = uses_length_ ? out.cast(out.input(length_input()), DType::int32) : Value{};
  Values inputs = {data,    out.concat(input, 0),       out.concat(recurrent, 0), out.concat(biases, 0),
                   lengths, initial(out, kState, layer)};
  if (is_lstm()) inputs.push_back(initial(out, kCell, layer));

  Attributes attributes = {{"hidden_size", hidden_}, {"direction", directions_ == 2 ? "bidirectional" : "forward"}};
  if (kind_.mode == "gru") attributes.emplace_back("linear_before_reset", 1);
  if (kind_.activation != nullptr) {
    attributes.emplace_back("activations", std::vector<std::string>(directions_, kind_.activation));
  }
  const Values results = emit_layer(out, kind_.onnx, inputs, attributes, is_lstm() ? 3 : 2);
  const Value sequence = directions_ == 1 ? out.squeeze(results[0], {1})
                                          : out.reshape(out.transpose(results[0], {0, 2, 1, 3}), out.shape(Out()));
  return {.sequence = sequence, .state = results[1], .cell = is_lstm() ? results[2] : Value{}};
}

// Takes the state, the cell and the input's share of the gates. Returns the state, the cell and the step's output.
Values Rnn::lstm_step(Emitter& out, const Weights& weights, const Values& state_cell_gates) const {
  const Expr gates(out,
                   out.emit("Gemm", {state_cell_gates[0], weights.recurrent, state_cell_gates[2]}, {{"transB", 1}}));
  const auto gate = [&](int64_t index, const char* activation) {
    return gates.slice(1, Dim(hidden_) * index, Dim(hidden_) * (index + 1)).apply(activation);
  };
  const Expr kept = gate(1, "Sigmoid") * Expr(out, state_cell_gates[1]);
  const Expr admitted = gate(0, "Sigmoid");
  Expr cell = kept + admitted * gate(2, "Tanh");
  if (cell_min_) cell = larger(cell, *cell_min_);
  if (cell_max_) cell = smaller(cell, *cell_max_);
  const Expr shown = gate(3, "Sigmoid");
  Expr state = shown * cell.apply("Tanh");
  if (projection_) state = matmul(state, Expr(out, weights.projection).transposed());
  return {state, cell, state};
}

// ONNX's LSTM can neither project its state nor clip its cell, so such a layer is spelt out.
Rnn::Results Rnn::scan_layer(Emitter& out, Value data, int64_t layer) const {
  Values sequences;
  Values states;
  Values cells;
  for (int64_t direction = 0; direction < directions_; ++direction) {
    const Weights weights = unpack(out, layer, direction);
    const Value gates = out.emit("Add", {out.emit("MatMul", {data, out.transpose(weights.input, {1, 0})}),
                                         out.emit("Add", {weights.input_bias, weights.recurrent_bias})});
    const Value state = Expr::input(out, kState).at(0, layer * directions_ + direction);
    const Value cell = Expr::input(out, kCell).at(0, layer * directions_ + direction);
    const Values results = scan(out, {state, cell}, {gates}, 1, /*backwards=*/direction == 1,
                                [&](const Values& values) { return lstm_step(out, weights, values); });
    states.push_back(out.unsqueeze(results[0], {0}));
    cells.push_back(out.unsqueeze(results[1], {0}));
    sequences.push_back(results[2]);
  }
  return {.sequence = out.concat(sequences, 2), .state = out.concat(states, 0), .cell = out.concat(cells, 0)};
}

void Rnn::lower(Emitter& out) const {
  unrolled(layers_, "layers", /*nodes_each=*/100);
  const bool spelt_out = projection_ || cell_min_ || cell_max_;
  if (spelt_out && !is_lstm()) Emitter::block("MXNet projects and clips the state of an LSTM only");
  if (spelt_out && uses_length_)
    Emitter::block("sequence lengths together with projection or clipping are not supported");
  Value data = out.input(0);
  Values states;
  Values cells;
  for (int64_t layer = 0; layer < layers_; ++layer) {
    const Results results = spelt_out ? scan_layer(out, data, layer) : lower_layer(out, data, layer);
    data = results.sequence;
    states.push_back(results.state);
    cells.push_back(results.cell);
  }
  out.set_output(data);
  if (shows_states_) out.set_output(1, out.concat(states, 0));
  if (shows_states_ && is_lstm()) out.set_output(2, out.concat(cells, 0));
}

namespace {

// The Concat with which Gluon builds an RNN's parameters. It tells the first layer's matrices their size.
class RnnParamConcat final : public MxnetOperator {
 public:
  explicit RnnParamConcat(AttrReader& attrs) : count_(attrs.num_args()), axis_(attrs.value_or<int64_t>("dim", 1)) {}

  Ports ports() const override { return {.inputs = numbered_inputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const Shape output = infer_concatenation(ctx, count_, axis_);
    if (!output.has_rank()) return;
    Dim rest = output[axis_];
    std::vector<size_t> open;
    for (size_t i = 0; i < count_; ++i) {
      const Dim size = ctx.shape(In(i))[axis_];
      if (size.is_unknown()) {
        open.push_back(i);
      } else {
        rest = rest - size;
      }
    }
    if (open.size() > 2) return;  // one for each direction
    if (surely_less(rest, 0)) ctx.fail("the parts hold {} elements more than the RNN takes", (-rest).str());
    for (const size_t i : open) ctx.unify(In(i), output.with(axis_, rest / std::ssize(open)));
  }

  void lower(Emitter& out) const override { out.set_output(out.concat(out.inputs(), axis_)); }

 private:
  size_t count_;
  int64_t axis_;
};

}  // namespace

void add_recurrent_layers(Catalogue& catalogue) {
  catalogue.add<Rnn>("RNN _npx_rnn", Family::layer);
  catalogue.add<RnnParamConcat>("_rnn_param_concat _npi_rnn_param_concat", Family::reshaping);
}

}  // namespace mxviz::mxnet_ops::neural
