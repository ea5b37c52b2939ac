// The normal form in which two models are compared.
//
// A term is a run of elements in row-major order, with no shape of its own: each reader says how it sees them, in the
// fewest axes that its work needs. So reshapes cost nothing, and Softmax on the last axis of 2×3×4 is the same term as
// Flatten, Softmax, Reshape. Arithmetic with constants is one Affine map, which joins the convolution or product before
// it without touching the weights.
#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/form/affine.h"
#include "base/graph/graph.h"

namespace mxviz::diff {

using TermId = uint32_t;
inline constexpr TermId kNoTerm = UINT32_MAX;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The operators that the form adds to ONNX's.
inline constexpr std::string_view kInput = "Input", kOutput = "Output";  // numbered by `position`
// One element fills any shape. It has no value where weights are absent.
inline constexpr std::string_view kConstant = "Constant";
inline constexpr std::string_view kSizes = "Sizes";  // integers that depend on named dimensions
inline constexpr std::string_view kUnreadable =
    "Unreadable";  // a constant of which nothing is known; it equals nothing
inline constexpr std::string_view kAffine = "Affine";
inline constexpr std::string_view kDense = "Dense";  // rows×K times constant weights, seen as N×K
inline constexpr std::string_view kMoves = "Moves";  // the elements of its operands, in the order of `places`

struct Operand {
  TermId term = kNoTerm;  // kNoTerm: an optional input that is left out
  uint32_t index = 0;
  Shape shape;
  MaybeDType dtype;
  TensorRef graph_tensor;  // the tensor of the ONNX graph that was read, if this is one

  bool present() const { return term != kNoTerm; }
  bool is_real() const { return dtype && is_float(*dtype); }
  bool same_tensor(const Operand& other) const { return term == other.term && index == other.index; }
  Operand seen_as(Shape seen) const { return {term, index, std::move(seen), dtype, graph_tensor}; }
};
using Operands = std::vector<Operand>;

// Bounds on every element of every output, whatever the inputs.
struct Range {
  double low = -kInfinity, high = kInfinity;
};

// One node's part in an Affine map.
struct Stage {
  NodeId node;
  Affine affine;
};

// What only extreme input shows. It is no part of the proof, but two equal terms that disagree on it get a warning.
struct EdgeBehaviour {
  double epsilon = 0;          // under a square root, and too small to show beside an ordinary sum
  bool clips_indices = false;  // so that one past the end takes the last element
  bool is_naive = false;       // spelt with an Exp that overflows, or a Log of what underflows: Log(Softmax(x))

  bool operator==(const EdgeBehaviour&) const = default;
};

struct Form;

struct Term {
  // What is compared.
  std::string op;
  Attributes attributes;
  Dims sizes;  // parameters that may be symbolic
  Operands operands;
  MaybeDType dtype;              // casts from one float to another are looked through
  std::optional<Array> value;    // of a constant
  Recipe recipe = kNoRecipe;     // of a constant that has no value
  Affine affine;                 // of Affine and of layers; the slopes of PRelu
  PerChannel input_scale = {1};  // of layers
  bool weights_transposed = false;
  std::vector<std::shared_ptr<const Form>> bodies;  // null for one that cannot be read
  size_t position = 0;
  bool has_half_precision = false;  // of an output: somewhere on the way to it, floats have 16 bits
  EdgeBehaviour edge_behaviour;

  // What follows from that, and where it came from.
  bool understood = true;  // false: the node is kept as it was, so another spelling of it may well be equal
  Shape shape;             // as the graph has it
  Range range;
  MaybeDType narrowest;       // the smallest float type that its result is put in
  bool is_exact = false;      // its constants get no tolerance; see mark_exact_terms
  std::vector<NodeId> steps;  // nodes of the ONNX graph, the main one first
  std::vector<Stage> stages, input_stages;

  bool is_leaf() const { return op == kConstant || op == kSizes; }
  bool has_known_scales() const { return !affine.scale.empty() && !input_scale.empty(); }
  bool is_commutative() const;
  bool is_random() const;
  bool only_moves() const;  // each element of the result is a copy of one that it reads
  // Its second operand is constant weights, and `affine` is applied to its output channels.
  bool is_layer() const { return understood && (op == kDense || op == "Conv" || op == "ConvTranspose"); }
};

struct Form {
  std::vector<Term> terms;        // operands come first; all but inputs are needed by an output
  std::vector<TermId> outputs;    // by position
  Operands tensors;               // by tensor of the ONNX graph: the term that has its elements, if one is left
  std::vector<bool> transparent;  // by node: it hands on the elements of an input unchanged
  size_t absent_weights = 0;
  size_t stored = 0, derived = 0;  // how many numbers the graph's own constants have, and how many more it took

  const Term& operator[](TermId id) const { return terms[id]; }
  const Term& operator[](const Operand& operand) const { return terms[operand.term]; }
  bool is_data(const Operand& operand) const { return operand.present() && !(*this)[operand].is_leaf(); }
};

// Made of numbers and real names only, and so comparable between two graphs.
bool is_printable(const Shape& shape);
bool is_half(MaybeDType dtype);  // float16 or bfloat16

}  // namespace mxviz::diff
