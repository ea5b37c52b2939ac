#pragma once

#include <cstdint>
#include <string>

#include "mxnet_ops/definition.h"
#include "mxnet_ops/neural/window.h"

namespace mxviz::mxnet_ops::neural {

class Pooling : public MxnetOperator {
 public:
  // Pooling_v1 takes padding for zeros even in a maximum, and always averages over the whole kernel.
  enum class Generation : uint8_t { current, v1 };
  explicit Pooling(AttrReader& attrs, Generation generation = Generation::current);

  void infer_shapes(ShapeContext& ctx) const override;
  void lower(Emitter& out) const override { out.set_output(pool(out, out.input(0))); }
  std::string detail() const override;

 protected:
  Value pool(Emitter& out, Value data) const;
  bool reaches_past_padding(const Shape& sizes) const;  // the last window, on some spatial axis

  std::string type_;

 private:
  Ints overhang() const;
  Dim output_size(int64_t axis, const Dim& size) const;
  bool every_window_has_data(const Shape& sizes) const;

  Value pool_globally(Emitter& out, Value data) const;
  Value pool_natively(Emitter& out, Value data) const;
  Value pool_padded(Emitter& out, Value data) const;
  Value average_of_counted(Emitter& out, Value average, const Shape& sizes) const;
  Value raised(Emitter& out, Value data) const;
  Value rooted(Emitter& out, Value sum) const;

  bool is_v1_, global_;
  std::string convention_;
  Window window_;
  Layout layout_;
  int64_t power_ = 1;
  bool counts_padding_ = true;
};

}  // namespace mxviz::mxnet_ops::neural
