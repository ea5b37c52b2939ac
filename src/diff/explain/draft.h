// From an alignment to findings, in the words and nodes of the two models.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "diff/align/alignment.h"
#include "diff/align/weights.h"
#include "diff/result.h"
#include "diff/side.h"

namespace mxviz::diff {

inline constexpr std::string_view kUnproven = "unproven";

inline constexpr std::string_view kSwapped = "the two were swapped, or loaded under each other's names";

// A finding whose severity is not settled yet.
struct Draft {
  enum class Proof : uint8_t {
    certain,
    likely,  // an error unless the numbers agree
    none,    // an error only if the numbers differ
  };
  Difference finding;
  Proof proof = Proof::certain;
  size_t pair = SIZE_MAX;
  bool structural = false;  // it may be the cause or the effect of a node's being invalid
  bool is_gap = false;      // an operator or an edge that only one side has here
  bool may_cancel = false;  // a scale or a shift, which a neighbour could undo
  bool reorders = false;    // a Transpose is involved, which changes how all after it sees its data
  bool is_final = false;    // nothing after it can undo it: it is at an output, or it is why a file is invalid
  bool of_file = false;     // it makes a model invalid, whatever the other is
  std::string cause;        // drafts with one cause are one finding
  std::string kind;         // findings of one kind are repeats

  bool is_error() const { return finding.severity == Severity::error; }
  void leave_unproven(std::string help);
};
using Drafts = std::vector<Draft>;
using Steps = std::span<const NodeId>;

class Explainer {
 public:
  Explainer(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment);

  Drafts run();

 private:
  // draft.cpp
  Draft& add(std::string code, Steps steps, Steps other_steps, std::string message);
  // "<subject> {ours}, but the other model's <subject> {theirs}"
  Draft& add(std::string code, Steps steps, Steps other_steps, std::string_view ours, std::string_view theirs);
  Draft& add_contrasts(std::string code, Steps steps, Steps other_steps, std::vector<Contrast> contrasts);
  void also_blame(Draft& draft, Steps steps, Steps other_steps) const;
  const Term& ours() const { return model_.form()[pair().model]; }
  const Term& theirs() const { return other_.form()[pair().other]; }
  const Pair& pair() const { return alignment_.pairs[pair_]; }
  std::pair<const Operand&, const Operand&> operands(const Link& link) const {
    return {operand_at(ours(), link.model), operand_at(theirs(), link.other)};
  }

  // gaps.cpp
  void explain_gaps();
  void explain_gap(size_t index);
  bool explain_unfused_stage(const Gap& gap);
  void explain_moved_stage();
  void explain_rewiring(const std::vector<size_t>& gaps);
  void drop_unfused(std::vector<TermId>& region, const Form& form, const Operand& fused, bool fused_in_other);
  void drop_common_stages(std::vector<TermId>& region, std::vector<TermId>& fused, bool fused_in_other) const;
  Draft::Proof proof_of(const Gap& gap) const;

  // terms.cpp
  void explain_pair();
  void explain_attributes();
  void explain_views();
  void explain_dtype();
  void explain_corners();
  void trace_shape();
  std::optional<size_t> divergence_at(const Link& link) const;

  // numbers.cpp
  void explain_layer();
  void explain_constants();
  Draft& explain_constant(const Weights& a, const Weights& b, TensorRef source, TensorRef other_source, Steps steps,
                          Steps other_steps);
  Draft& explain_weights(const Weights& a, const Weights& b, TensorRef source, const std::string& name, Steps steps,
                         Steps other_steps);
  void explain_leaves(const Link& link);
  std::optional<TensorRef> holder_of(const Weights& b, TensorRef except);

  // maps.cpp
  void explain_stages();
  void explain_stages(std::span<const Stage> a, std::span<const Stage> b);
  void explain_stage(const Stage& a, const Stage& b);
  void explain_map(const Affine& a, const Affine& b, Steps steps, Steps other_steps);
  std::optional<size_t> pair_shifted_oppositely();

  const Side &model_, &other_;
  const Comparer& comparer_;
  const Alignment& alignment_;
  Drafts drafts_;
  size_t pair_ = 0;                                // the one being explained
  std::vector<bool> paired_, other_paired_;        // by step
  std::set<TermId> unfused_, other_unfused_;       // their last stages stand apart on the other side
  std::vector<std::optional<size_t>> divergence_;  // by term: the pair since which its shape differs unreported
  size_t searches_left_ = 64;                      // for swapped weights; each goes through them all
};

std::string label_of(const Side& side, Steps steps);  // "'conv0' (Convolution)"
// The attributes in which two nodes differ; only those in `names` unless that is empty.
std::vector<Contrast> contrasts_of(const Node& a, const Node& b, const std::vector<std::string>& names);
std::string formula_of(const Side& side, NodeId step);  // "x * 0.5", or else the operator's name

}  // namespace mxviz::diff
