// Why two models are not proven equal at one place, as data. wording.cpp has the words for each, defects.cpp matches on
// them, and suspect.cpp says what evidence each needs.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/diff/explain/diagnosis.h"
#include "analysis/diff/form/form.h"
#include "analysis/diff/requirements.h"

namespace mxviz::diff {

template <typename T>
struct Both {
  T ours, theirs;  // of the first model, and of the other
};

// One operator on both sides
// -------------------------------------------------------------------------------------------

struct Setting {
  std::string name;
  Both<std::optional<Attribute>> values;
};
using Settings = std::vector<Setting>;

// strides [1, 1] against [2, 2].
struct OtherSettings {
  Settings settings;
  std::optional<Both<Shape>> results;  // if they come out in different shapes
  bool is_telling = false;  // other values surely mean another function, as they do not for the axes of a Transpose
  bool is_folded_in_other = false;  // it has no such attribute, but weights that were made with that value

  const Setting* find(std::string_view name) const;
};

// A softmax, a reduction or a scale along axis 1 against one along axis 2.
struct OtherAxes {
  Shape shape;
  Both<Ints> axes;
  bool of_channels = false;
};

struct OtherSlice {
  struct Cut {
    Dim start, count, of;
    int64_t step;
  };
  Both<Cut> cuts;
};

// The two work on their input in different shapes, though no attribute says so.
struct OtherView {
  Both<Shape> shapes;
  Both<Ints> orders;  // of a Transpose
};

struct OtherShape {
  Both<Shape> shapes;
  bool is_read = false;  // by the subject; else it gives them
  bool at_output = false;
  Settings settings;  // that explain it
  Sizes sizes;        // at which it shows, if not at all
};

struct OtherDtype {
  Both<DType> dtypes;
  bool at_output = false;
};

struct OtherValues {
  enum class Kind : uint8_t { weights, number, scale, shift };
  Kind kind;
  Diagnosis diagnosis;
  Both<TensorRef> sources;
  bool has_steps_folded_in = false;
  bool is_table = false;        // that is looked up by data, so a trial may well miss the rows that differ
  bool other_has_none = false;  // of a shift
  TensorRef copy_of;            // other weights of the first model, which the other has in their place
  NodeId opposite = kNoNode;    // a step of the first model whose shift is off by as much the other way
};

// Constants that cannot be set side by side. An absent shape: there is no such operand.
struct OtherConstants {
  Both<std::optional<Shape>> shapes;
  std::optional<size_t> place;  // among the operands; none for weights
  bool are_sizes = false;       // `shapes` are their elements
};

// Both lack the weights, but make different use of them: w against Neg(w).
struct OtherUseOfWeights {};

struct OtherBody {
  bool only_in_weights = false;
};

struct LoneBias {
  bool in_other = false;
};

// Other operators
// ------------------------------------------------------------------------------------------------------

// Steps that the two do not share. With one list empty, they are missing or extra.
struct OtherSteps {
  Both<std::vector<NodeId>> steps;
  std::optional<Both<NodeId>> readers;  // the steps that they lead to, unless they lie beside the subject
  bool at_output = false;
  bool are_casts = false;
  bool change_output_type = false;
};

struct OtherWiring {
  Both<Operands> read;
  bool at_output = false;
};

// From the subject on, one side computes in floats of 16 bits.
struct OtherPrecision {
  bool in_other = false;
};

// One side rounds to 8 bits here.
struct Quantised {
  bool in_other = false;
};

// The two are equal but for extreme input.
struct EdgeCase {
  enum class Kind : uint8_t { tiny_epsilon, epsilon_within_rounding, indices, naive, narrow_float, lost_digits };
  Kind kind;
  bool in_other = false;  // which side clips, overflows or loses digits
  Both<double> epsilons = {};
  MaybeDType dtype;
};

// Inputs, outputs, sizes and files
// -------------------------------------------------------------------------------------

struct OtherInput {
  enum class Kind : uint8_t { dtype, shape, fixed_size };
  Kind kind;
  Both<TensorFacts> facts;
};

struct UnusedInput {};

struct LoneOutput {
  bool in_other = false;
  size_t head = 0;
};

struct OutputOrder {
  Both<size_t> heads;
};

struct RefusedSize {
  Sizes sizes;
  bool by_other = false;
  std::string reason;
};

struct LoneRequirement {
  Requirement requirement;
  bool of_other = false;
};

struct SharedRequirement {
  Requirement requirement;
  Sizes refused;  // an example
};

struct InvalidFile {
  Finding fault;
  bool is_other = false;
  TensorRef meant;  // for a dangling input: the output of the other model that it should have been
};

struct Caveat {
  Finding finding;
  bool of_other = false;
};

// On the verdict as a whole.
enum class Remark : uint8_t { structure_only, other_lacks_weights, one_translation };

// Where nothing more is known than that the proof stopped.
struct Unexplained {};

using Cause = std::variant<Unexplained, OtherSettings, OtherAxes, OtherSlice, OtherView, OtherShape, OtherDtype,
                           OtherValues, OtherConstants, OtherUseOfWeights, OtherBody, LoneBias, OtherSteps, OtherWiring,
                           OtherPrecision, Quantised, EdgeCase, OtherInput, UnusedInput, LoneOutput, OutputOrder,
                           RefusedSize, LoneRequirement, SharedRequirement, InvalidFile, Caveat, Remark>;

// The attributes in which two nodes differ; only those in `names` unless that is empty.
Settings settings_of(const Attributes& ours, const Attributes& theirs, const std::vector<std::string>& names = {});

}  // namespace mxviz::diff
