#pragma once

#include <cstdint>
#include <string>

#include "ops/mxnet_ops/definition.h"
#include "ops/mxnet_ops/neural/window.h"
#include "ops/mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops::neural {

class Pooling : public MxnetOperator {
 public:
  // Pooling_v1 takes padding for zeros even in a maximum, and always averages over the whole kernel.
  enum class Generation : uint8_t { current, v1 };
  explicit Pooling(AttrReader& attrs, Generation generation = Generation::current);

  void infer_shapes(ShapeContext& ctx) const override;
  void lower(Emitter& out) const override { out.set_output(pool(Term::input(out))); }
  std::string detail() const override;

 protected:
  Term pool(const Term& input) const;
  bool reaches_past_padding(const Shape& sizes) const;  // the last window, on some spatial axis

  std::string type_;

 private:
  Ints overhang() const;
  Dim output_size(int64_t axis, const Dim& size) const;
  bool every_window_has_data(const Shape& sizes) const;

  Term pool_globally(const Term& data) const;
  Term pool_natively(Term data) const;
  Term pool_padded(Term data) const;
  Term average_of_counted(Term average, const Shape& sizes) const;
  Term raised(const Term& data) const;
  Term rooted(const Term& sum) const;
  Term sum_from(const Term& average) const;

  bool is_v1_, global_;
  std::string convention_;
  Window window_;
  Layout layout_;
  int64_t power_ = 1;
  bool counts_padding_ = true;
};

}  // namespace mxviz::mxnet_ops::neural
