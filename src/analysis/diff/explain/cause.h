// Why two models are not proven equal at one place, as data. wording/wording.cpp has the words for each cause,
// defects.cpp matches on them, and suspect.cpp says what evidence each needs.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/diff/both.h"
#include "analysis/diff/explain/diagnosis.h"
#include "analysis/diff/form/form.h"
#include "analysis/diff/sizes/requirements.h"

namespace mxviz::diff {

// ---- One operator on both sides

// An attribute that differs.
struct Setting {
  std::string name;
  Both<std::optional<Attribute>> values;
};
using Settings = std::vector<Setting>;

// All attributes that differ, or only those in `names` unless that is empty.
Settings settings_of(const Attributes& ours, const Attributes& theirs, const std::vector<std::string>& names = {});

// strides [1, 1] against [2, 2].
struct OtherSettings {
  Settings settings;
  std::optional<Both<Shape>> results;  // if they come out in different shapes
  bool is_decisive = false;            // other values surely give another function: strides do, axis -1 for 1 may not
  bool is_folded_in_other = false;     // it has no such attribute, but weights that were made with that value

  bool has(std::string_view name) const;
};

// A softmax, a reduction or a scale along axis 1 against one along axis 2.
struct OtherAxes {
  Shape shape;
  Both<Ints> axes;
  bool of_channels = false;  // it is a scale or shift
};

struct OtherSlice {
  // x[:, 2:5] of 4×8 takes 3 (`count`) of every 8 (`of`) elements, from number 2 (`start`) on.
  struct Cut {
    Dim start;
    Dim count;
    Dim of;
    int64_t step;
  };
  Both<Cut> cuts;
};

// The two work on their input in different shapes, though no attribute says so.
struct OtherView {
  Both<Shape> shapes;
  Both<Ints> orders;  // of the axes, for a Transpose
};

struct OtherShape {
  Both<Shape> shapes;
  bool is_read = false;  // by the subject; else it gives them
  bool at_output = false;
  Settings settings;  // that explain it
  Sizes sizes;        // at which it shows; empty if it shows at all sizes
};

struct OtherDtype {
  Both<DType> dtypes;
  bool at_output = false;
};

struct OtherValues {
  enum class Kind : uint8_t { weights, number, scale, shift };
  Kind kind;
  Diagnosis diagnosis;
  Both<TensorRef> tensors;  // that hold them, if any do
  bool has_steps_folded_in = false;
  bool is_table = false;          // that is looked up by data, so a trial may well miss the rows that differ
  bool other_has_none = false;    // of a shift
  TensorRef copy_of;              // other weights of the first model, which the other has in their place
  NodeId swapped_with = kNoNode;  // a step of the first model whose shift is off by as much the other way
};

// Constants that cannot be compared element by element. An absent shape: there is no such operand.
struct OtherConstants {
  Both<std::optional<Shape>> shapes;
  std::optional<size_t> place;  // among the operands; none for weights
  bool are_sizes = false;       // `shapes` are their elements
};

// Both lack the weights, but make different use of them: w against Neg(w).
struct OtherUseOfWeights {};

struct OtherSubgraph {
  bool only_in_weights = false;
};

struct OneSidedBias {
  Which side;
};

// ---- Other operators

// Steps that the two do not share. With one list empty, they are missing or extra.
struct OtherSteps {
  Both<std::vector<NodeId>> steps;
  std::optional<Both<NodeId>> readers;  // the steps that they lead to; none if they are folded into the subject
  bool at_output = false;
  bool are_casts = false;
  bool change_output_type = false;
};

// Sub(a, b) against Sub(b, a), or against Sub(a, c).
struct OtherWiring {
  Both<Operands> read;
  bool at_output = false;
};

// From the subject on, one side computes in floats of 16 bits.
struct HalfPrecision {
  Which side;
};

// One side rounds to 8 bits here.
struct Quantised {
  Which side;
};

// The two are equal but for extreme input.
struct EdgeCase {
  enum class Kind : uint8_t { tiny_epsilon, epsilon_within_rounding, indices, naive, narrow_float, lost_digits };
  Kind kind;
  Which side = Which::ours;  // that clips, overflows or loses digits
  Both<double> epsilons = {};
  MaybeDType dtype;  // the narrow float
};

// ---- Inputs, outputs, sizes and files

struct OtherInput {
  enum class Kind : uint8_t {
    dtype,
    shape,
    fixed_size,  // N×3 against 1×3
  };
  Kind kind;
  Both<TensorFacts> facts;
};

struct UnusedInput {};  // of the other model

struct UnpairedOutput {
  Which side;
  size_t head;
};

struct OutputOrder {
  Both<size_t> heads;
};

// Only one side does not run at these sizes.
struct RefusedSize {
  Sizes sizes;
  Which side;
  std::string reason;
};

struct OneSidedRequirement {
  Requirement requirement;
  Which side;
};

struct SharedRequirement {
  Requirement requirement;
  Sizes refused;  // an example
};

struct InvalidFile {
  Finding fault;
  Which side;
  TensorRef meant;  // for a dangling input: the output of the other model that it should have been
};

// See Side::caveats.
struct Caveat {
  Finding finding;
  Which side;
};

// ---- The comparison as a whole

struct StructureOnly {};      // some weights are absent
struct OtherLacksWeights {};  // that the first model has
struct OneTranslation {};     // an MXNet model against mxviz's own export
struct Unexplained {};        // nothing more is known than that the proof stopped

using Cause = std::variant<Unexplained, OtherSettings, OtherAxes, OtherSlice, OtherView, OtherShape, OtherDtype,
                           OtherValues, OtherConstants, OtherUseOfWeights, OtherSubgraph, OneSidedBias, OtherSteps,
                           OtherWiring, HalfPrecision, Quantised, EdgeCase, OtherInput, UnusedInput, UnpairedOutput,
                           OutputOrder, RefusedSize, OneSidedRequirement, SharedRequirement, InvalidFile, Caveat,
                           StructureOnly, OtherLacksWeights, OneTranslation>;

}  // namespace mxviz::diff
