// What an operator sees of its node: the facts at its ports, and during inference the means to add to them.
#pragma once

#include <fmt/format.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/graph/graph.h"

namespace mxviz {

struct TensorFacts {
  Shape shape;
  MaybeDType dtype;
  std::optional<Array> value;  // ONNX only: a constant
  std::optional<Dims>
      elements;  // ONNX only: the contents of a small integer tensor, such as a shape, in row-major order
};

struct Port {
  bool is_output;
  size_t index;
};
constexpr Port In(size_t index) { return {.is_output = false, .index = index}; }
constexpr Port Out(size_t index = 0) { return {.is_output = true, .index = index}; }

class NodeFacts {
 public:
  virtual ~NodeFacts() = default;

  virtual const Node& node() const = 0;
  virtual Dialect dialect() const = 0;
  virtual const TensorFacts& facts(Port port) const = 0;  // of a port that the node lacks, nothing is known
  virtual Dim subgraph_macs(size_t subgraph) const = 0;   // of one run

  size_t input_count() const { return node().inputs.size(); }
  size_t output_count() const { return node().outputs.size(); }
  bool has(Port port) const;
  Shape shape(Port port) const { return facts(port).shape; }
  MaybeDType dtype(Port port) const { return facts(port).dtype; }
  bool numpy_mode() const { return dialect() != Dialect::mxnet; }
  // Outside NumPy mode MXNet has no scalars, and gives them the shape (1,).
  Shape in_mode(const Shape& shape) const;
};

// The facts at the edge of a subgraph: one for each free variable, and one for each head.
struct Boundary {
  std::vector<TensorFacts> inputs, outputs;
};

// Whatever contradicts the known facts throws Fault, and what the rule stated in that call is taken back. Where names
// meet (N and 32, or N and M) that is no contradiction: the two are recorded as having to be equal.
class ShapeContext : public NodeFacts {
 public:
  // States something of a port and returns all that is now known of it. A port that the node lacks is ignored.
  virtual Shape unify(Port port, const Shape& shape) = 0;
  virtual MaybeDType unify(Port port, MaybeDType dtype) = 0;
  virtual void set_elements(Port port, Dims elements) = 0;

  // The one size that both must be. `what` names it for the message: "the inner size of the product".
  virtual Dim same(const Dim& a, const Dim& b, std::string_view what) = 0;
  // A size that depends on the data. The `nth` one of a node is the same in every call.
  virtual Dim data_dependent(size_t nth = 0) = 0;
  // Adds `known` (either list may be short) to what is known inside a subgraph, infers there, and returns the result.
  virtual Boundary infer_subgraph(size_t subgraph, const Boundary& known) = 0;
  virtual void warn(std::string code, std::string message, std::string help = {}) = 0;  // reported once

  Shape ranked(Port port, int64_t rank) { return unify(port, Shape::of_rank(rank)); }
  Shape same_shape(std::initializer_list<Port> ports);
  MaybeDType same_type(std::initializer_list<Port> ports);
  Shape all_same_shape();
  MaybeDType all_same_type();

  // NumPy's rule. An unknown size against a number other than 1 gives that number.
  Shape broadcast(const Shape& a, const Shape& b) const;
  // `what` names the size: "the input's channels".
  Dim divide_evenly(const Dim& size, const Dim& parts, std::string_view what);

  // Throws Fault("shape"). Say what the values are. The inputs' shapes and sources are added for you.
  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    throw Fault("shape", fmt::format(message, std::forward<Args>(args)...));
  }
};

}  // namespace mxviz
