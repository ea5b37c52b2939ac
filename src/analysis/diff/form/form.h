// The normal form in which two models are compared.
//
// A term is a run of elements in row-major order, with no shape of its own. Each reader says in which shape it sees
// them (its view), using the fewest axes that its work needs. So a reshape is no term at all:
//   Softmax on the last axis of 2×3×4        is Softmax(x seen as 6×4)
//   Reshape to 6×4, Softmax, Reshape back    is the same term
//
// Arithmetic with constants is one Affine map, which joins the convolution or product before it. The weights are not
// touched: Conv, BatchNorm is one Conv term that has the stored weights and the BatchNorm's map.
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
inline constexpr std::string_view kInput = "Input";
inline constexpr std::string_view kOutput = "Output";
// A value of one element fills any shape. Where weights are absent, there is no value.
inline constexpr std::string_view kConstant = "Constant";
// Integers that depend on named dimensions, such as [N, 3].
inline constexpr std::string_view kSizes = "Sizes";
// A constant of which nothing is known. It equals nothing.
inline constexpr std::string_view kUnreadable = "Unreadable";
inline constexpr std::string_view kAffine = "Affine";
// Data seen as rows×K, times constant weights seen as N×K.
inline constexpr std::string_view kDense = "Dense";
// The elements of its operands, in the order that the attribute `places` lists.
inline constexpr std::string_view kMoves = "Moves";

// What comes before the name of an operator of which nothing is known.
inline constexpr std::string_view kUnknownPrefix = "Unknown ";
inline constexpr std::string_view kMxnetPrefix = "MXNet ";  // it has no ONNX form

// An output of a term, as one reader sees it.
struct Operand {
  TermId term = kNoTerm;  // kNoTerm: an optional input that is left out
  uint32_t index = 0;     // which output
  Shape shape;
  MaybeDType dtype;
  TensorRef graph_tensor;  // the tensor of the ONNX graph that was read, if this is one

  bool present() const { return term != kNoTerm; }
  bool is_real() const { return dtype && is_float(*dtype); }
  bool same_tensor(const Operand& other) const { return term == other.term && index == other.index; }
  bool same_tensor_and_shape(const Operand& other) const { return same_tensor(other) && shape == other.shape; }
  Operand seen_as(Shape view) const { return {term, index, std::move(view), dtype, graph_tensor}; }
};
using Operands = std::vector<Operand>;

// Bounds on every element of every output of a term, whatever the inputs.
struct Range {
  double low = -kInfinity;
  double high = kInfinity;
};

// One node's part in an Affine map. The map of (x - 1) * 2 has two stages.
struct Stage {
  NodeId node;
  Affine affine;
};

// What only extreme input shows. It is no part of the proof, but two equal terms that disagree on it get a warning.
struct EdgeBehaviour {
  double epsilon = 0;          // too small to show beside an ordinary sum: Sqrt(x + 1e-12)
  bool clips_indices = false;  // Gather(table, Clip(i)): an index past the end takes the last element
  bool is_naive = false;       // has an Exp that overflows, or a Log of what underflows: Log(Softmax(x))

  bool operator==(const EdgeBehaviour&) const = default;
};

struct Form;

struct Term {
  // What is compared.
  std::string op;
  Attributes attributes;
  Dims sizes;  // parameters that may be symbolic, such as the start and the length of a Slice
  Operands operands;
  MaybeDType dtype;                                 // a cast from one float type to another makes no term
  std::optional<Array> value;                       // of a constant
  Recipe recipe = kNoRecipe;                        // of a constant that has no value
  Affine affine;                                    // of Affine and of layers; the slopes of PRelu
  PerChannel input_scale = {1};                     // of layers: the 2 in Conv(x * 2)
  bool weights_transposed = false;                  // of Dense: they are stored as K×N
  std::vector<std::shared_ptr<const Form>> bodies;  // of If, Loop and Scan; null for one that cannot be read
  size_t position = 0;                              // which input or output it is
  bool has_half_precision = false;                  // of an output: somewhere on the way to it, floats have 16 bits
  EdgeBehaviour edge_behaviour;

  // What follows from that, and where it came from.
  bool understood = true;  // false: the node is kept as it stands, so another spelling of it may well be equal
  Shape shape;             // as the graph has it
  Range range;
  MaybeDType narrowest;             // the smallest float type that its result is put in
  bool is_exact = false;            // its constants get no tolerance; see mark_exact_terms
  std::vector<NodeId> steps;        // the nodes of the ONNX graph that it stands for, the main one first
  std::vector<Stage> stages;        // what `affine` is made of
  std::vector<Stage> input_stages;  // what `input_scale` is made of

  bool is_leaf() const { return op == kConstant || op == kSizes; }
  bool has_known_scales() const { return !affine.scale.empty() && !input_scale.empty(); }
  bool is_commutative() const;
  bool is_random() const;   // or it may be: two such terms on the same operands need not be equal
  bool only_moves() const;  // each element of the result is a copy of one that it reads
  // Its second operand is constant weights, and `affine` is applied to its output channels.
  bool is_layer() const { return understood && (op == kDense || op == "Conv" || op == "ConvTranspose"); }

  // An attribute that every understood term of this operator has, such as the `perm` of a Transpose.
  template <typename T>
  const T& attribute(std::string_view name) const {
    return *find_value<T>(attributes, name);
  }
};

struct Form {
  std::vector<Term> terms;        // operands come before their readers; all but inputs are needed by an output
  std::vector<TermId> outputs;    // by position
  Operands tensors;               // by tensor of the ONNX graph: the term that has its elements, if one is left
  std::vector<bool> transparent;  // by node: it hands on the elements of an input unchanged, as a Reshape does
  bool has_random_terms = false;
  size_t absent_weights = 0;
  size_t stored = 0;   // how many numbers the graph's own constants have
  size_t derived = 0;  // how many more were worked out from them

  const Term& operator[](TermId id) const { return terms[id]; }
  const Term& operator[](const Operand& operand) const { return terms[operand.term]; }
  // Neither left out nor constant.
  bool is_data(const Operand& operand) const { return operand.present() && !(*this)[operand].is_leaf(); }
};

// Made of numbers and real names only, as N×3 is, and so comparable between two graphs.
bool is_printable(const Shape& shape);
bool is_half(MaybeDType dtype);  // float16 or bfloat16

}  // namespace mxviz::diff
