// Load a model, look up its tensors, draw it and export it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mxviz/diagnostic.h"

namespace mxviz::inline v1 {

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

// NOLINTBEGIN(readability-redundant-member-init): the braces spare a caller who leaves members out a warning

// Each member is the flag of that name, and takes the same values.
struct LoadOptions {
  std::map<std::string, std::string> shapes{};  // {"data", "N,3,224,224"}
  std::map<std::string, std::string> dtypes{};  // {"data", "float16"}
  std::vector<std::string> heads{};
  std::optional<std::string> params{};
  std::optional<std::int64_t> epoch{};
  bool no_params = false;
};

struct PlotOptions {
  std::string style = "light";  // a built-in style's name, or a style file
  std::string title{};
  bool fold = true;
  bool show_weights = false;
};

// NOLINTEND(readability-redundant-member-init)

struct OnnxOptions {
  int opset = 17;  // from 11
};

struct Comparison;

// An MXNet or ONNX model with its shapes and dtypes inferred. It never changes, and copies share it. Its files stay
// mapped, so they must not be overwritten in place while it lives.
class MXVIZ_API Model {
 public:
  // `path` is whatever the program takes as MODEL. A model with faults loads, and has them among its diagnostics; Error
  // is thrown when there is no graph to be had.
  static Model load(const std::string& path, const LoadOptions& options = {});

  std::vector<Diagnostic> diagnostics() const;
  bool has_errors() const;

  std::vector<Tensor> tensors() const;  // in get_internals() order, with hidden outputs in their place
  std::vector<Tensor> inputs() const;   // without weights and labels
  std::vector<Tensor> outputs() const;
  // Throws Error, which says why the name is not there and what is.
  Tensor tensor(const std::string& name) const;

  // These write a file whole or not at all, and return what there is to remark on.
  // The extension chooses the format: .svg, .png, .pdf or .dot. Calls from several threads take turns.
  std::vector<Diagnostic> plot(const std::string& path, const PlotOptions& options = {}) const;
  // Throws Error with every blocker when the file would not give MXNet's numbers, or would ask for weights although
  // there is a weights file.
  std::vector<Diagnostic> export_onnx(const std::string& path, const OnnxOptions& options = {}) const;

 private:
  friend Comparison compare(const Model& model, const Model& other);
  struct Loaded;
  explicit Model(std::shared_ptr<const Loaded> loaded);

  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace mxviz::inline v1
