// One draw of numbers through a region of both ONNX graphs. Tensors are computed when they are asked for.
#pragma once

#include <array>
#include <set>
#include <unordered_map>

#include "analysis/diff/sizes.h"
#include "analysis/diff/trial/anchors.h"
#include "analysis/diff/trial/crop.h"
#include "analysis/diff/trial/draw.h"

namespace mxviz::diff {

struct Region {
  // The terms that each side computes for itself. What they read is the same on both sides: the model's.
  std::array<std::set<TermId>, 2> terms;
  bool is_whole = false;  // all terms but the inputs
  std::vector<double> landmarks;
};

class Run {
 public:
  struct Setup {
    const Anchors& anchors;
    const Region& region;
    const Sizes& sizes;
    const Draw& draw;
    Crop::Kind crop;
    double most_steps;
    int shaking = 0;  // see shaken()
  };

  explicit Run(const Setup& setup);

  // Null when it cannot be computed: for an unknown operator, absent weights, or too many steps.
  const Array* value(size_t which, TensorRef tensor) { return value(which, tensor, 0); }
  void compute_all();  // in data-flow order, so that no call goes deep
  double steps_spent() const { return setup_.most_steps - steps_left_; }
  bool is_cropped(size_t which, TensorRef tensor);

 private:
  // What leads up to the region is computed once, in the model, and has a table of its own.
  static constexpr size_t kLeadIn = 2;
  static size_t side_of(size_t table) { return table == kLeadIn ? kModel : table; }

  const Facts& facts(size_t table) const;
  std::optional<Ints> true_dims(size_t table, TensorRef tensor) const;
  size_t cropped_axes(size_t table, TensorRef tensor, const Array& value) const;
  const Array* value(size_t table, TensorRef tensor, int depth);
  std::optional<Array> found(size_t table, TensorRef tensor, int depth);
  std::optional<Array> handed_over(size_t table, TensorRef tensor, TensorRef source, int depth);
  std::optional<Array> lead_in(TensorRef tensor, int depth);
  std::optional<Array> computed(size_t table, TensorRef tensor, int depth);
  std::optional<Array> made_up(size_t table, TensorRef tensor);

  Setup setup_;
  Crop crop_;
  double steps_left_;
  std::array<std::unordered_map<TensorRef, std::optional<Array>>, 3> tables_;
};

}  // namespace mxviz::diff
