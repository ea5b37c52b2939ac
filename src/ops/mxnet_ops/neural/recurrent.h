#pragma once

#include <optional>
#include <string>

#include "ops/mxnet_ops/definition.h"

namespace mxviz::mxnet_ops::neural {

struct CellKind;

class Rnn : public MxnetOperator {
 public:
  explicit Rnn(AttrReader& attrs);

  Ports ports() const override;
  void infer_shapes(ShapeContext& ctx) const override;
  void infer_types(ShapeContext& ctx) const override;
  Dim macs(const NodeFacts& facts) const override;
  void lower(Emitter& out) const override;
  std::string title() const override;
  std::string detail() const override;

 protected:
  static constexpr size_t kParameters = 1, kState = 2, kCell = 3;

  bool is_lstm() const;

 private:
  // One direction of one layer, with the gates in MXNet's order.
  struct Weights {
    Value input, recurrent, projection, input_bias, recurrent_bias;
  };
  // What one layer gives. The states have an axis for the direction.
  struct Results {
    Value sequence, state, cell;
  };

  size_t length_input() const { return is_lstm() ? kCell + 1 : kCell; }
  Dim gate_rows() const;
  int64_t state_width() const { return projection_.value_or(hidden_); }
  Dim state_count() const { return Dim(layers_) * directions_; }
  Dim matrix_elements(const Dim& data_width, int64_t layers) const;
  Dim input_width(const Dim& data_width, int64_t layer) const;

  Weights unpack(Emitter& out, int64_t layer, int64_t direction) const;
  Value initial(Emitter& out, size_t input, int64_t layer) const;
  Results lower_layer(Emitter& out, Value data, int64_t layer) const;
  Results scan_layer(Emitter& out, Value data, int64_t layer) const;
  Values lstm_step(Emitter& out, const Weights& weights, const Values& state_cell_gates) const;

  int64_t hidden_, layers_, directions_;
  const CellKind& kind_;
  bool shows_states_, uses_length_;
  std::optional<int64_t> projection_;
  std::optional<double> cell_min_, cell_max_;
};

}  // namespace mxviz::mxnet_ops::neural
