// One set of random numbers, sent through a region of both models. Tensors are computed when they are asked for.
//
//   Conv, Relu   upstream: both models have it. Random numbers stand for the Conv's result, and the Relu is run once
//   LRN | LRN    the region: each side runs its own steps
#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "analysis/diff/sizes/sizes.h"
#include "analysis/diff/trial/crop.h"
#include "analysis/diff/trial/sampling.h"
#include "analysis/diff/trial/tensor_map.h"

namespace mxviz::diff {

struct Region {
  Both<std::set<TermId>> terms;
  bool is_whole = false;          // it has all terms but the inputs, whatever `terms` says
  std::vector<double> constants;  // single numbers in the terms that differ
};

class Run {
 public:
  struct Setup {
    const TensorMap& tensors;
    const Region& region;
    const Sizes& sizes;
    const Sampling& sampling;
    Crop::Kind crop;
    double most_work;  // in multiply-adds, roughly
    int shaking = 0;   // the direction for shaken(); 0 for none
  };

  explicit Run(const Setup& setup);

  // Null when it cannot be computed: for an unknown operator, absent weights, or too much work.
  const Array* value(Which side, TensorRef tensor) { return value({.side = side}, tensor, 0); }
  void compute_all();  // in data-flow order, so that no call goes deep
  double work_done() const { return setup_.most_work - work_left_; }
  bool is_cropped(Which side, TensorRef tensor);

 private:
  // A tensor of ours can have two values: one upstream, which both sides read, and one that our side computes.
  struct Lane {
    Which side;
    bool is_upstream = false;
  };
  static constexpr Lane kUpstream{Which::ours, true};
  using Inputs = std::vector<const Array*>;  // null for one that is left out
  using Values = std::unordered_map<TensorRef, std::optional<Array>>;

  const Side& model(Which side) const { return setup_.tensors.models.sides[side]; }
  const Facts& facts(Which side) const;
  Values& values_in(Lane lane) { return lane.is_upstream ? upstream_values_ : own_values_[lane.side]; }
  std::optional<Ints> true_dims(Which side, TensorRef tensor) const;
  CroppedAxes cropped_axes(Which side, TensorRef tensor, const Array& value) const;

  const Array* value(Lane lane, TensorRef tensor, int depth);
  std::optional<Array> new_value(Lane lane, TensorRef tensor, int depth);
  std::optional<Array> known_sizes(Which side, TensorRef tensor) const;
  std::optional<Array> taken_from_upstream(Which side, TensorRef tensor, TensorRef shared, int depth);
  std::optional<Array> upstream_value(TensorRef tensor, int depth);
  std::optional<Inputs> input_values(Lane lane, const Node& node, int depth);
  std::optional<Array> computed(Lane lane, TensorRef tensor, int depth);
  bool fit_crop_to(Which side, NodeId step, const Inputs& inputs, const Array& result);
  std::optional<Array> random_value(Which side, TensorRef tensor);

  Setup setup_;
  Crop crop_;
  double work_left_;
  Both<Values> own_values_;
  Values upstream_values_;
};

}  // namespace mxviz::diff
