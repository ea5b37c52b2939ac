#pragma once

#include <cstdint>
#include <string>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::neural {

class BatchNorm : public MxnetOperator {
 public:
  enum class Variant : uint8_t { plain, with_relu, cudnn, v1, synchronised, quantized };
  explicit BatchNorm(AttrReader& attrs, Variant variant = Variant::plain);

  Ports ports() const override;
  void infer_shapes(ShapeContext& ctx) const override;
  void infer_types(ShapeContext& ctx) const override;
  void lower(Emitter& out) const override;
  std::string detail() const override;

 protected:
  static constexpr size_t kGamma = 1, kBeta = 2, kMean = 3, kVariance = 4;

  Shape infer_parameters(ShapeContext& ctx) const;  // and the first output; returns the parameters' shape
  Expr normalise(const Expr& data, Value gamma) const;

 private:
  bool is_legacy() const { return variant_ == Variant::v1 || variant_ == Variant::synchronised; }

  Variant variant_;
  double epsilon_;
  bool fixes_gamma_, shows_statistics_;
  int64_t axis_ = 1;
};

}  // namespace mxviz::mxnet_ops::neural
