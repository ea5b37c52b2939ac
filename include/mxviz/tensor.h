// The tensors of a model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mxviz/diagnostic.h"

namespace mxviz::inline v1 {

// A size, or a figure that is computed from sizes.
struct Dimension {
  std::optional<std::int64_t> size;  // none when it is unknown or named
  std::string text;                  // "224", "N", "(H+1)/2" or "?"
};

struct Tensor {
  std::string name;                             // "lrn0_output"
  std::string node;                             // "lrn0"
  std::string op;                               // "LRN"; empty for a variable
  std::size_t index = 0;                        // among the node's outputs
  bool hidden = false;                          // MXNet's get_internals() leaves it out
  std::optional<std::vector<Dimension>> shape;  // none when the rank is unknown
  std::optional<std::string> dtype;             // "float32"
};

// NOLINTBEGIN(readability-redundant-member-init)
struct Selection {
  std::vector<std::string> names{};  // names, or globs such as "conv*"; none for all
  std::vector<std::string> ops{};    // operators, by name or alias; none for all
  bool hidden = false;               // also the outputs that get_internals() leaves out
};
// NOLINTEND(readability-redundant-member-init)

// What `mxviz outputs` lists. Model::select() makes one.
class MXVIZ_API TensorList {
 public:
  std::vector<Tensor> tensors() const;  // in get_internals() order

  std::string text(const Terminal& terminal = {}) const;
  std::string json() const;  // always with the hidden outputs, which it marks, and with the model's diagnostics

 private:
  friend struct Access;
  struct State;
  explicit TensorList(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace mxviz::inline v1
