// Whether two tensors differ on one draw of numbers, by more than rounding could explain.
#pragma once

#include <optional>

#include "analysis/diff/trial/run.h"

namespace mxviz::diff {

struct Observation {
  enum class Kind : uint8_t {
    failed,  // one was not computed, or both are NaN throughout
    agree,
    differ,
  };
  Kind kind = Kind::failed;
  double deviation = 0;  // the largest, relative to the largest element; infinite for another shape or type
};

class Experiment {
 public:
  // With `checks_noise`, a difference counts only if shaking every result in its last places moves the two far less.
  // Floor(x * 0.1 * 10) and Floor(x) are far apart wherever x is nearly whole, but so is each from itself.
  Experiment(const Run::Setup& setup, bool has_halves, bool checks_noise);

  // With `as_outputs`, shape and dtype count too.
  Observation observe(TensorRef ours, TensorRef theirs, bool as_outputs);
  double steps_spent() const;

 private:
  Run& run(int shaking);
  std::optional<double> noise_at(TensorRef ours, TensorRef theirs);

  Run::Setup setup_;
  double agreement_;
  bool checks_noise_;
  std::map<int, Run> runs_;  // by direction of shaking
};

}  // namespace mxviz::diff
