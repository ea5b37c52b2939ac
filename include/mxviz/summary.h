// What a model costs.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mxviz/diagnostic.h"
#include "mxviz/tensor.h"

namespace mxviz::inline v1 {

// Each figure is unknown where a size or an operator is.
struct Cost {
  Dimension parameters;        // elements; a shared weight counts at its first reader
  Dimension auxiliary;         // elements of states, such as the moving mean of a BatchNorm
  Dimension macs;              // multiply-adds
  Dimension activation_bytes;  // of the visible outputs
};

// An input or an operation.
struct Layer {
  std::string name;
  std::string op;               // empty for an input
  std::vector<Tensor> outputs;  // the visible ones
  Cost cost;
};

// What `mxviz summary` says of a model. Model::summary() makes one.
class MXVIZ_API Summary {
 public:
  std::vector<Layer> layers() const;
  Cost total() const;                           // a figure is unknown if that of any layer is
  std::vector<Diagnostic> diagnostics() const;  // the model's, then those about unknown totals

  std::string text(const Terminal& terminal = {}) const;
  std::string csv() const;
  std::string json() const;

 private:
  friend struct Access;
  struct State;
  explicit Summary(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace mxviz::inline v1
