#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "analysis/diff/align/alignment.h"
#include "analysis/diff/interface.h"

namespace mxviz::diff {
namespace {

using Keys = std::vector<std::string>;  // by head; an empty one matches nothing

template <typename Key>
Keys keys_of(const Side& side, Key key) {
  Keys keys;
  for (size_t head = 0; head < side.graph().heads.size(); ++head) keys.push_back(key(side, head));
  return keys;
}

std::string own_name(const Side& side, size_t head) {
  return side.given().graph.name_of(side.given().graph.heads[head]);
}

// What MXNet's exporter calls an output: the node's name, and its index if it has several.
std::string short_name(const Side& side, size_t head) {
  constexpr std::string_view kSuffix = "_output";
  std::string name = own_name(side, head);
  const size_t end = name.find_last_not_of("0123456789") + 1;
  if (std::string_view(name).substr(0, end).ends_with(kSuffix)) name.erase(end - kSuffix.size(), kSuffix.size());
  return name;
}

std::string indexed_name(const Side& side, size_t head) {
  if (!side.is_mxnet()) return own_name(side, head);
  const TensorRef tensor = side.given().graph.heads[head];
  return side.given().graph[tensor.node].name + (tensor.index == 0 ? "" : std::to_string(tensor.index));
}

std::string shape_key(const Side& side, size_t head) { return side.facts()[side.graph().heads[head]].shape.str(); }

class OutputMatcher {
 public:
  OutputMatcher(const Side& model, const Side& other)
      : model_(model),
        other_(other),
        partners_(model.graph().heads.size(), kFree),
        taken_(other.graph().heads.size()) {}

  // Heads with one key are paired in their order.
  void pair_by(const Keys& keys, const Keys& other_keys) {
    std::map<std::string_view, std::deque<size_t>> waiting;
    for (size_t b = 0; b < taken_.size(); ++b) {
      if (!taken_[b] && !other_keys[b].empty()) waiting[other_keys[b]].push_back(b);
    }
    for (size_t a = 0; a < partners_.size(); ++a) {
      std::deque<size_t>& same = waiting[keys[a]];
      if (partners_[a] != kFree || same.empty()) continue;
      partners_[a] = same.front();
      taken_[same.front()] = true;
      same.pop_front();
    }
  }
  template <typename Key>
  void pair_by(Key key) {
    pair_by(keys_of(model_, key), keys_of(other_, key));
  }

  bool has_choice() const { return std::ranges::count(partners_, kFree) * std::ranges::count(taken_, false) > 1; }

  OutputPairing result() const {
    const auto node_of = [](const Side& side, size_t head) { return side.given().graph.heads[head].node; };
    OutputPairing pairing;
    for (size_t a = 0; a < partners_.size(); ++a) {
      if (partners_[a] == kFree) {
        pairing.suspects.push_back(Suspect::at(node_of(model_, a), kNoNode, LoneOutput{false, a}));
        continue;
      }
      pairing.heads.push_back(a);
      pairing.other_heads.push_back(partners_[a]);
    }
    for (size_t b = 0; b < taken_.size(); ++b) {
      if (!taken_[b]) pairing.suspects.push_back(Suspect::at(kNoNode, node_of(other_, b), LoneOutput{true, b}));
    }
    if (const auto early = std::ranges::is_sorted_until(pairing.other_heads); early != pairing.other_heads.end()) {
      const size_t own = pairing.heads[early - pairing.other_heads.begin()];
      pairing.suspects.push_back(
          Suspect::at(node_of(model_, own), node_of(other_, *early), OutputOrder{{own, *early}}));
    }
    return pairing;
  }

 private:
  static constexpr size_t kFree = SIZE_MAX;

  const Side &model_, &other_;
  std::vector<size_t> partners_;
  std::vector<bool> taken_;
};

Keys proven_contents(const Side& side, const std::vector<uint32_t>& numbers) {
  return keys_of(side, [&](const Side&, size_t head) {
    const Operand& result = side.form()[side.form().outputs[head]].operands[0];
    const uint32_t number = numbers[result.term];
    return number == Alignment::kUnnumbered ? "" : fmt::format("{} {} {}", number, result.index, result.shape.str());
  });
}

void normalise_whole(Side& side, const std::map<std::string, size_t>& inputs, const FormOptions& reading) {
  std::vector<size_t> heads(side.graph().heads.size());
  std::iota(heads.begin(), heads.end(), 0);
  side.normalise(inputs, heads, reading);
}

}  // namespace

OutputPairing pair_outputs(Side& model, Side& other, const InputPairing& inputs, const FormOptions& reading) {
  OutputMatcher matcher(model, other);
  matcher.pair_by(own_name);
  matcher.pair_by(short_name);
  matcher.pair_by(indexed_name);
  if (matcher.has_choice()) {
    normalise_whole(model, inputs.slots, reading);
    normalise_whole(other, inputs.other_slots, reading);
    WeightVerdicts verdicts;
    const Alignment proof = number_equal_terms(Comparer(model.form(), other.form(), verdicts));
    matcher.pair_by(proven_contents(model, proof.numbers), proven_contents(other, proof.other_numbers));
    matcher.pair_by(shape_key);
  }
  matcher.pair_by([](const Side&, size_t) { return std::string("any"); });
  return matcher.result();
}

}  // namespace mxviz::diff
