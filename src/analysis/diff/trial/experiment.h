// Whether two tensors differ on one set of random numbers, by more than rounding could explain.
#pragma once

#include <map>
#include <optional>

#include "analysis/diff/trial/run.h"

namespace mxviz::diff {

struct Observation {
  enum class Kind : uint8_t {
    failed,  // one was not computed, both are NaN throughout, or rounding may explain the difference
    agree,
    differ,
  };
  Kind kind = Kind::failed;
  double deviation = 0;  // the largest, relative to the largest element; infinite for another shape or type
};

class Experiment {
 public:
  // With `checks_noise`, a difference counts only if shaking every result in its last places moves the two far less.
  // Floor(x * 0.1 * 10) and Floor(x) are far apart wherever x is nearly whole, but so is each from its shaken self.
  Experiment(const Run::Setup& setup, bool checks_noise);

  // With `as_outputs`, shape and dtype count too.
  Observation observe(Both<TensorRef> tensors, bool as_outputs);
  double work_done() const;

 private:
  Run& run(int shaking = 0);
  bool may_differ_by_crop(Both<TensorRef> tensors);
  std::optional<double> noise_at(Both<TensorRef> tensors);

  Run::Setup setup_;
  bool checks_noise_;
  std::map<int, Run> runs_;  // by direction of shaking
};

}  // namespace mxviz::diff
