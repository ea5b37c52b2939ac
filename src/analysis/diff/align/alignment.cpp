#include "analysis/diff/align/alignment.h"

#include <algorithm>
#include <map>

#include "analysis/diff/align/scout.h"
#include "analysis/diff/sorting.h"

namespace mxviz::diff {
namespace {

Alignment finished(Numbering& numbering, std::vector<Mismatch> mismatches) {
  sort_stably(numbering.pairs, &Pair::model);
  return {std::move(numbering.pairs), std::move(mismatches), std::move(numbering.model.numbers),
          std::move(numbering.other.numbers)};
}

class Aligner {
 public:
  explicit Aligner(const Comparer& comparer)
      : numbering_(comparer), scout_(numbering_), model_(numbering_.model), other_(numbering_.other) {}

  Alignment run() {
    numbering_.prove();
    for (TermId a = 0; a < model_.form.terms.size(); ++a) {
      if (!model_.is_open(a) || model_.waiting[a] > 0 || model_.form[a].op == kOutput || model_.readers[a].empty())
        continue;
      if (const auto meeting = scout_.meeting_after(a)) join(meeting->first, meeting->second);
    }
    for (size_t position = 0; position < model_.form.outputs.size(); ++position) {
      if (model_.is_open(model_.form.outputs[position]))
        join(model_.form.outputs[position], other_.form.outputs[position]);
    }
    return finished(numbering_, std::move(gaps_));
  }

 private:
  // Takes the two to be equal, and so the like terms before them. What is left between is a gap.
  void join(TermId a, TermId b) {
    std::vector<Pair>& pairs = numbering_.pairs;
    const size_t first = pairs.size();
    add_pair(a, b);
    for (size_t next = first; next < pairs.size(); ++next) {
      for (const Link& link : Links(pairs[next].links)) {
        const Operand& x = operand_at(model_.form[pairs[next].model], link.model);
        const Operand& y = operand_at(other_.form[pairs[next].other], link.other);
        if (stand_for_each_other(x, y)) add_pair(x.term, y.term);
      }
    }
    for (size_t next = first, end = pairs.size(); next < end; ++next) pair_first_layers(Pair(pairs[next]));
    std::sort(pairs.begin() + static_cast<ptrdiff_t>(first), pairs.end(),
              [](const Pair& p, const Pair& q) { return p.model < q.model; });
    for (size_t next = first; next < pairs.size(); ++next) {
      for (const Link& link : pairs[next].links) add_gap(pairs[next], link);
    }
    numbering_.prove();
  }

  // A layer is known by its weights, although a missing operator lets it take in more of what follows.
  void pair_first_layers(const Pair& reader) {
    constexpr size_t kLargestRegion = 32;
    const auto others = other_.open_before(other_.form[reader.other].operands, kLargestRegion);
    for (const TermId a : model_.open_before(model_.form[reader.model].operands, kLargestRegion)) {
      const Term& layer = model_.form[a];
      const auto b = std::ranges::find_if(others, [&](TermId id) {
        const Term& candidate = other_.form[id];
        return layer.is_layer() && candidate.op == layer.op && other_.is_open(id) &&
               numbering_.same_data(layer.operands[0], candidate.operands[0]) &&
               numbering_.comparer.same_stored_weights(layer, candidate);
      });
      if (b != others.end()) add_pair(a, *b);
    }
  }

  bool stand_for_each_other(const Operand& x, const Operand& y) const {
    if (!model_.form.is_data(x) || !other_.form.is_data(y)) return false;
    const Term &first = model_.form[x], &second = other_.form[y];
    if (label_of(first) != label_of(second) || first.op == kInput) return false;
    if (model_.is_open(x) == other_.is_open(y)) return model_.is_open(x);
    // Without weights, a layer may have been found equal to the sibling of its real counterpart.
    return (lacks_weights(model_.form, first) || lacks_weights(other_.form, second)) &&
           numbering_.same_data(first.operands[0], second.operands[0]);
  }

  void add_pair(TermId a, TermId b) {
    Links links = scout_.links_of(a, b);
    const Aspects aspects = numbering_.comparer.differences(a, b, links);
    numbering_.pairs.push_back({.model = a, .other = b, .links = std::move(links), .aspects = aspects});
    numbering_.unite(a, b);
  }

  void add_gap(Pair& pair, const Link& link) {
    const Operand& x = operand_at(model_.form[pair.model], link.model);
    const Operand& y = operand_at(other_.form[pair.other], link.other);
    if (numbering_.same_data(x, y)) return;
    Mismatch gap{.link = link,
                 .terms = model_.open_before({&x, 1}),
                 .other_terms = other_.open_before({&y, 1}),
                 .first = gaps_.size()};
    gap.first = std::min(earliest_cause(model_.form, x, gap.terms, model_gaps_, gap.first),
                         earliest_cause(other_.form, y, gap.other_terms, other_gaps_, gap.first));
    if (gap.terms.empty() && gap.other_terms.empty()) {
      gap.first = rewirings_.try_emplace({x.term, x.index, y.term, y.index}, gap.first).first->second;
    }
    if (!gap.terms.empty() && !gap.other_terms.empty()) numbering_.unite(x.term, y.term);
    for (const TermId a : gap.terms) {
      if (model_.is_open(a)) model_gaps_[a] = gap.first;
      numbering_.unite(a, kNoTerm);
    }
    for (const TermId b : gap.other_terms) {
      if (other_.is_open(b)) other_gaps_[b] = gap.first;
      numbering_.unite(kNoTerm, b);
    }
    pair.mismatches.push_back(gaps_.size());
    gaps_.push_back(std::move(gap));
  }

  // A term without a counterpart is one fault, however many read it.
  static size_t earliest_cause(const Form& form, const Operand& end, const std::vector<TermId>& region,
                               const std::map<TermId, size_t>& gap_of, size_t cause) {
    const auto consider = [&](const Operand& operand) {
      if (const auto found = gap_of.find(operand.term); found != gap_of.end()) cause = std::min(cause, found->second);
    };
    consider(end);
    for (const TermId id : region) std::ranges::for_each(form[id].operands, consider);
    return cause;
  }

  Numbering numbering_;
  Scout scout_;
  const NumberedForm &model_, &other_;
  std::vector<Mismatch> gaps_;
  std::map<TermId, size_t> model_gaps_, other_gaps_;  // of the terms that have no counterpart
  std::map<std::tuple<TermId, uint32_t, TermId, uint32_t>, size_t> rewirings_;
};

}  // namespace

Alignment align(const Comparer& comparer) { return Aligner(comparer).run(); }

Alignment number_equal_terms(const Comparer& comparer) {
  Numbering numbering(comparer);
  numbering.prove();
  return finished(numbering, {});
}

}  // namespace mxviz::diff
