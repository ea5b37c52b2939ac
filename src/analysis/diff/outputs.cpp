#include "analysis/diff/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "analysis/diff/align/alignment.h"

namespace mxviz::diff {
namespace {

// Two heads with the same key are paired. An empty key matches nothing.
using KeyOfHead = std::string (*)(const Side& side, size_t head);
using Keys = std::vector<std::string>;  // by head

std::string full_name(const Side& side, size_t head) { return side.head_name(head); }

// "fc" for "fc_output", and "split2" for "split_output2".
std::string name_without_suffix(const Side& side, size_t head) {
  constexpr std::string_view kSuffix = "_output";
  std::string name = side.head_name(head);
  const size_t digits_start = name.find_last_not_of("0123456789") + 1;
  const bool has_suffix = std::string_view(name).substr(0, digits_start).ends_with(kSuffix);
  if (has_suffix) name.erase(digits_start - kSuffix.size(), kSuffix.size());
  return name;
}

// What MXNet's exporter calls the outputs of the node "rnn": "rnn", "rnn1" and "rnn2".
std::string exported_name(const Side& side, size_t head) {
  if (!side.is_mxnet()) return side.head_name(head);
  const TensorRef tensor = side.given().graph.heads[head];
  const std::string& node_name = side.given().graph[tensor.node].name;
  return tensor.index == 0 ? node_name : node_name + std::to_string(tensor.index);
}

std::string head_shape(const Side& side, size_t head) { return side.facts()[side.graph().heads[head]].shape.str(); }

std::string same_for_all(const Side& /*side*/, size_t /*head*/) { return "any"; }

// Heads that are proven equal get the same key. The form has all heads as its outputs.
Keys proven_contents(const Side& side, const std::vector<uint32_t>& term_numbers) {
  Keys keys(side.graph().heads.size());
  for (size_t head = 0; head < keys.size(); ++head) {
    const Operand& result = side.output(head);
    const uint32_t number = term_numbers[result.term];
    if (number == Alignment::kUnnumbered) continue;
    keys[head] = fmt::format("{} {} {}", number, result.index, result.shape.str());
  }
  return keys;
}

class OutputMatcher {
 public:
  explicit OutputMatcher(Sides sides)
      : sides_(sides),
        partners_(sides.ours.graph().heads.size(), kUnpaired),
        is_taken_(sides.theirs.graph().heads.size()) {}

  // Of the heads that are still unpaired, those with one key are paired in their order.
  void pair_by(const Both<Keys>& keys) {
    std::map<std::string_view, std::deque<size_t>> theirs_by_key;
    for (size_t theirs = 0; theirs < is_taken_.size(); ++theirs) {
      const std::string& key = keys.theirs[theirs];
      if (!is_taken_[theirs] && !key.empty()) theirs_by_key[key].push_back(theirs);
    }
    for (size_t ours = 0; ours < partners_.size(); ++ours) {
      std::deque<size_t>& candidates = theirs_by_key[keys.ours[ours]];
      if (partners_[ours] != kUnpaired || candidates.empty()) continue;
      partners_[ours] = candidates.front();
      is_taken_[candidates.front()] = true;
      candidates.pop_front();
    }
  }

  void pair_by(KeyOfHead key_of) {
    Both<Keys> keys;
    for (const Which side : kBothSides) {
      const size_t heads = sides_[side].graph().heads.size();
      for (size_t head = 0; head < heads; ++head) keys[side].push_back(key_of(sides_[side], head));
    }
    pair_by(keys);
  }

  // The rest can be paired in more than one way.
  bool has_choice() const {
    return std::ranges::count(partners_, kUnpaired) * std::ranges::count(is_taken_, false) > 1;
  }

  OutputPairing result() const {
    OutputPairing pairing;
    for (size_t ours = 0; ours < partners_.size(); ++ours) {
      if (partners_[ours] == kUnpaired) {
        pairing.suspects.push_back(unpaired_output(Which::ours, ours));
      } else {
        pairing.heads.ours.push_back(ours);
        pairing.heads.theirs.push_back(partners_[ours]);
      }
    }
    for (size_t theirs = 0; theirs < is_taken_.size(); ++theirs) {
      if (!is_taken_[theirs]) pairing.suspects.push_back(unpaired_output(Which::theirs, theirs));
    }
    report_other_order(pairing);
    return pairing;
  }

 private:
  static constexpr size_t kUnpaired = SIZE_MAX;

  Suspect unpaired_output(Which side, size_t head) const {
    return Suspect::at(both_with(side, sides_[side].head_node(head), kNoNode), UnpairedOutput{side, head});
  }

  void report_other_order(OutputPairing& pairing) const {
    const std::vector<size_t>& their_heads = pairing.heads.theirs;
    const auto too_early = std::ranges::is_sorted_until(their_heads);
    if (too_early == their_heads.end()) return;

    const Both<size_t> heads = {pairing.heads.ours[too_early - their_heads.begin()], *too_early};
    const Both<NodeId> nodes = {sides_.ours.head_node(heads.ours), sides_.theirs.head_node(heads.theirs)};
    pairing.suspects.push_back(Suspect::at(nodes, OutputOrder{heads}));
  }

  Sides sides_;
  std::vector<size_t> partners_;  // by our head
  std::vector<bool> is_taken_;    // by their head
};

Both<Keys> prove_contents(Both<Side&> sides, const InputPairing& inputs, const FormOptions& options) {
  for (const Which side : kBothSides) {
    std::vector<size_t> all_heads(sides[side].graph().heads.size());
    std::iota(all_heads.begin(), all_heads.end(), 0);
    sides[side].normalise(inputs.positions[side], all_heads, options);
  }
  WeightVerdicts verdicts;
  const Alignment proof = number_equal_terms(Comparer(sides.ours.form(), sides.theirs.form(), verdicts));
  return {proven_contents(sides.ours, proof.numbers), proven_contents(sides.theirs, proof.other_numbers)};
}

}  // namespace

OutputPairing pair_outputs(Both<Side&> sides, const InputPairing& inputs, const FormOptions& options) {
  OutputMatcher matcher({sides.ours, sides.theirs});
  matcher.pair_by(full_name);
  matcher.pair_by(name_without_suffix);
  matcher.pair_by(exported_name);
  if (matcher.has_choice()) {
    matcher.pair_by(prove_contents(sides, inputs, options));
    matcher.pair_by(head_shape);
  }
  matcher.pair_by(same_for_all);
  return matcher.result();
}

}  // namespace mxviz::diff
