#pragma once

#include <string>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/neural/window.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::neural {

// What every kind of convolution has.
class FilterBank : public MxnetOperator {
 public:
  Ports ports() const override;
  std::string detail() const override;

 protected:
  enum class Kind : uint8_t { plain, v1, transposed, deformable };
  FilterBank(AttrReader& attrs, Kind kind);

  Shape channels_first(ShapeContext& ctx, Port port) const;  // of the data, the weight or the output
  Dim filters_per_group() const { return filters_ / groups_; }
  Expr apply(Emitter& out, const std::string& op, Values inputs, Attributes attributes) const;

  Window window_;
  int64_t filters_, groups_;
  bool has_bias_;
  Layout layout_;
};

class Convolution : public FilterBank {
 public:
  explicit Convolution(AttrReader& attrs, Kind kind = Kind::plain) : FilterBank(attrs, kind) {}

  void infer_shapes(ShapeContext& ctx) const override { infer_with_weight_at(ctx, 1); }
  Dim macs(const NodeFacts& facts) const override;
  void lower(Emitter& out) const override;

 protected:
  void infer_with_weight_at(ShapeContext& ctx, size_t weight) const;  // the bias follows the weight
  // The zeros that are read past the end of the padded input, on each spatial axis.
  virtual Ints overhang(const Shape& sizes) const { return Ints(sizes.rank()); }
};

}  // namespace mxviz::mxnet_ops::neural
