// What a rule of the normal form sees of its node.
#pragma once

#include "analysis/diff/form/builder.h"
#include "base/graph/context.h"

namespace mxviz::diff {

struct RuleContext {
  Builder& terms;
  const NodeFacts& facts;
  const Node& node;
  Operands inputs;
  Shape result;            // of the first output
  MaybeDType dtype;        // of the first output
  bool is_pinned = false;  // its readers are told another shape than `result`; see GraphToNormalise::true_shapes

  bool has(size_t place) const { return place < inputs.size() && inputs[place].present(); }
  const Operand& input(size_t place) const { return inputs.at(place); }

  // The contents of an input. Each throws Fault unless they are known, and of that kind.
  double scalar(size_t place) const;
  Ints integers(size_t place) const;
  Dims sizes(size_t place) const;
  PerChannel channel_values(size_t place, const Dim& channels) const;  // empty when the weights are absent

  // Adds a term of the node's own operator, and gives all its outputs.
  Operands add_own_operator(Operands operands, Attributes attributes) const;
};

// Throws Fault unless `condition` holds, so that the node is kept as it stands.
void require(bool condition);

// One operand for each output of `node`, which `term` stands for.
Operands all_outputs(const Operand& term, const Node& node);

// Clip(x, low, <left out>) is Clip(x, low).
void drop_trailing_absent(Operands& operands);

// x * scale + shift. Throws Fault unless `x` is of floats.
Operand scaled(Builder& terms, const Operand& x, double scale, double shift = 0);

}  // namespace mxviz::diff
