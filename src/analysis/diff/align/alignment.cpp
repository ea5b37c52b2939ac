#include "analysis/diff/align/alignment.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/diff/align/meeting.h"
#include "analysis/diff/align/numbering.h"
#include "analysis/diff/align/similarity.h"
#include "analysis/diff/sorting.h"

namespace mxviz::diff {
namespace {

using MismatchByTerm = std::map<TermId, size_t>;

Alignment take_alignment(Numbering& numbering, std::vector<Mismatch> mismatches) {
  sort_stably(numbering.pairs, &Pair::model);
  return {.pairs = std::move(numbering.pairs),
          .mismatches = std::move(mismatches),
          .numbers = std::move(numbering.model.numbers),
          .other_numbers = std::move(numbering.other.numbers)};
}

// The earliest mismatch that has a term which `end` is, or which `region` reads. SIZE_MAX if there is none.
size_t earliest_mismatch_before(const Form& form, const Operand& end, const std::vector<TermId>& region,
                                const MismatchByTerm& mismatch_of) {
  size_t earliest = SIZE_MAX;
  const auto consider = [&](const Operand& operand) {
    const auto found = mismatch_of.find(operand.term);
    if (found != mismatch_of.end()) earliest = std::min(earliest, found->second);
  };

  consider(end);
  for (const TermId id : region) std::ranges::for_each(form[id].operands, consider);
  return earliest;
}

class Aligner {
 public:
  explicit Aligner(const Comparer& comparer)
      : numbering_(comparer),
        similarity_(numbering_),
        meetings_(numbering_, similarity_),
        model_(numbering_.model),
        other_(numbering_.other) {}

  Alignment run() {
    numbering_.prove();

    for (TermId a = 0; a < model_.form.terms.size(); ++a) {
      if (!is_stuck(a)) continue;
      if (const std::optional<Meeting> meeting = meetings_.find_after(a)) assume_equal(meeting->model, meeting->other);
    }

    // If the forms meet nowhere else, they meet at the outputs.
    for (size_t position = 0; position < model_.form.outputs.size(); ++position) {
      const TermId output = model_.form.outputs[position];
      if (model_.needs_number(output)) assume_equal(output, other_.form.outputs[position]);
    }
    return take_alignment(numbering_, std::move(mismatches_));
  }

 private:
  // All its operands have numbers, but the proof found no equal for it.
  bool is_stuck(TermId a) const {
    if (!model_.needs_number(a) || model_.unnumbered_operands[a] > 0) return false;
    return model_.form[a].op != kOutput && !model_.readers[a].empty();
  }

  const Operand& model_operand(const Pair& pair, const Link& link) const {
    return operand_at(model_.form[pair.model], link.model);
  }
  const Operand& other_operand(const Pair& pair, const Link& link) const {
    return operand_at(other_.form[pair.other], link.other);
  }

  // Pairs the two, and the terms before them that correspond. What is left over before those is a mismatch.
  void assume_equal(TermId a, TermId b) {
    std::vector<Pair>& pairs = numbering_.pairs;
    const size_t first_new = pairs.size();
    add_pair(a, b);

    // The list grows in both loops, so each step gets a copy of its pair. The first loop also visits the new pairs.
    for (size_t index = first_new; index < pairs.size(); ++index) pair_operands(Pair(pairs[index]));
    const size_t end = pairs.size();
    for (size_t index = first_new; index < end; ++index) pair_layers_by_weights(Pair(pairs[index]));

    const std::span<Pair> new_pairs = std::span(pairs).subspan(first_new);
    std::ranges::sort(new_pairs, {}, &Pair::model);
    for (Pair& pair : new_pairs) {
      for (const Link& link : pair.links) record_mismatch(pair, link);
    }
    numbering_.prove();
  }

  void add_pair(TermId a, TermId b) {
    Links links = similarity_.likeliest_links(a, b);
    const Aspects aspects = numbering_.comparer.differences(a, b, links);
    numbering_.pairs.push_back({.model = a, .other = b, .links = std::move(links), .aspects = aspects});
    numbering_.give_same_number(a, b);
  }

  void pair_operands(const Pair& reader) {
    for (const Link& link : reader.links) {
      const Operand& x = model_operand(reader, link);
      const Operand& y = other_operand(reader, link);
      if (stand_for_each_other(x, y)) add_pair(x.term, y.term);
    }
  }

  bool stand_for_each_other(const Operand& x, const Operand& y) const {
    if (!model_.form.is_data(x) || !other_.form.is_data(y)) return false;

    const Term& first = model_.form[x];
    const Term& second = other_.form[y];
    if (label_of(first) != label_of(second) || first.op == kInput) return false;

    const bool first_is_free = model_.needs_number(x);
    const bool second_is_free = other_.needs_number(y);
    if (first_is_free == second_is_free) return first_is_free;

    // One has a partner already. Without weights it may be the wrong one: two Convs that read one tensor look alike.
    const bool lack_weights = lacks_weights(model_.form, first) || lacks_weights(other_.form, second);
    return lack_weights && numbering_.same_data(first.operands[0], second.operands[0]);
  }

  // Finds the layers before `reader` that have the same input and the same stored weights. The proof misses them where
  // they have taken in different maps:
  //   model:  Conv, Relu, BatchNorm
  //   other:  Conv with the BatchNorm fused in, because the Relu is missing
  void pair_layers_by_weights(const Pair& reader) {
    constexpr size_t kLargestRegion = 32;
    const std::vector<TermId> region = model_.unnumbered_before(model_.form[reader.model].operands, kLargestRegion);
    const std::vector<TermId> others = other_.unnumbered_before(other_.form[reader.other].operands, kLargestRegion);
    for (const TermId a : region) {
      const auto partner = std::ranges::find_if(others, [&](TermId b) { return are_same_layer(a, b); });
      if (partner != others.end()) add_pair(a, *partner);
    }
  }

  bool are_same_layer(TermId a, TermId b) const {
    const Term& layer = model_.form[a];
    const Term& candidate = other_.form[b];
    if (!layer.is_layer() || candidate.op != layer.op || !other_.needs_number(b)) return false;
    if (!numbering_.same_data(layer.operands[0], candidate.operands[0])) return false;
    return numbering_.comparer.same_stored_weights(layer, candidate);
  }

  // Does nothing if the linked operands are the same tensor.
  void record_mismatch(Pair& pair, const Link& link) {
    const Operand& x = model_operand(pair, link);
    const Operand& y = other_operand(pair, link);
    if (numbering_.same_data(x, y)) return;

    Mismatch mismatch{
        .link = link, .terms = model_.unnumbered_before({&x, 1}), .other_terms = other_.unnumbered_before({&y, 1})};
    mismatch.first = first_with_same_cause(mismatch, x, y);

    // Where a Tanh stands for a Relu, their other readers can then be proven equal.
    const bool is_replacement = !mismatch.terms.empty() && !mismatch.other_terms.empty();
    if (is_replacement) numbering_.give_same_number(x.term, y.term);
    number_lone_terms(mismatch);

    pair.mismatches.push_back(mismatches_.size());
    mismatches_.push_back(std::move(mismatch));
  }

  // `mismatch` is about to be added, for the operands `x` and `y`.
  size_t first_with_same_cause(const Mismatch& mismatch, const Operand& x, const Operand& y) {
    const size_t own_index = mismatches_.size();
    const size_t in_model = earliest_mismatch_before(model_.form, x, mismatch.terms, model_lone_terms_);
    const size_t in_other = earliest_mismatch_before(other_.form, y, mismatch.other_terms, other_lone_terms_);
    const size_t earliest = std::min({own_index, in_model, in_other});

    const bool is_only_rewired = mismatch.terms.empty() && mismatch.other_terms.empty();
    if (!is_only_rewired) return earliest;

    const auto [entry, is_new] = rewirings_.try_emplace({x.term, x.index, y.term, y.index}, earliest);
    return entry->second;
  }

  // A term without a counterpart gets a number of its own.
  void number_lone_terms(const Mismatch& mismatch) {
    for (const TermId a : mismatch.terms) {
      if (model_.needs_number(a)) model_lone_terms_[a] = mismatch.first;
      numbering_.give_same_number(a, kNoTerm);
    }
    for (const TermId b : mismatch.other_terms) {
      if (other_.needs_number(b)) other_lone_terms_[b] = mismatch.first;
      numbering_.give_same_number(kNoTerm, b);
    }
  }

  Numbering numbering_;
  Similarity similarity_;
  MeetingSearch meetings_;
  const NumberedForm& model_;
  const NumberedForm& other_;

  std::vector<Mismatch> mismatches_;
  MismatchByTerm model_lone_terms_;
  MismatchByTerm other_lone_terms_;
  // By the two tensors that are read in place of each other: the first mismatch.
  std::map<std::tuple<TermId, uint32_t, TermId, uint32_t>, size_t> rewirings_;
};

}  // namespace

Alignment align(const Comparer& comparer) { return Aligner(comparer).run(); }

Alignment number_equal_terms(const Comparer& comparer) {
  Numbering numbering(comparer);
  numbering.prove();
  return take_alignment(numbering, {});
}

}  // namespace mxviz::diff
