#pragma once

#include <cstdint>
#include <string>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/neural/window.h"
#include "ops/mxnet_ops/shared/expr.h"

namespace mxviz::mxnet_ops::neural {

class Pooling : public MxnetOperator {
 public:
  // Pooling_v1 takes padding for zeros even in a maximum, and always averages over the whole kernel.
  enum class Generation : uint8_t { current, v1 };
  explicit Pooling(AttrReader& attrs, Generation generation = Generation::current);

  void infer_shapes(ShapeContext& ctx) const override;
  void lower(Emitter& out) const override { out.set_output(pool(Expr::input(out))); }
  std::string detail() const override;

 protected:
  Expr pool(const Expr& input) const;
  bool reaches_past_padding(const Shape& sizes) const;  // the last window, on some spatial axis

  std::string type_;

 private:
  Ints overhang() const;
  Dim output_size(int64_t axis, const Dim& size) const;
  bool every_window_has_data(const Shape& sizes) const;

  Expr pool_globally(const Expr& data) const;
  Expr pool_natively(Expr data) const;
  Expr pool_padded(Expr data) const;
  Expr average_of_counted(Expr average, const Shape& sizes) const;
  Expr raised(const Expr& data) const;
  Expr rooted(const Expr& sum) const;
  Expr sum_from(const Expr& average) const;

  bool is_v1_, global_;
  std::string convention_;
  Window window_;
  Layout layout_;
  int64_t power_ = 1;
  bool counts_padding_ = true;
};

}  // namespace mxviz::mxnet_ops::neural
