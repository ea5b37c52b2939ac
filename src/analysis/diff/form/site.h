// What a rule of the normal form sees of its node.
#pragma once

#include <span>
#include <string_view>

#include "analysis/diff/form/builder.h"
#include "base/graph/context.h"

namespace mxviz::diff {

struct Site {
  Builder& terms;
  const NodeFacts& facts;
  const Node& node;
  Operands inputs;
  Shape result;  // of the first output
  MaybeDType dtype;
  bool is_pinned = false;  // its readers are told another shape than `result`

  bool has(size_t input) const { return input < inputs.size() && inputs[input].present(); }
  const Operand& operator[](size_t input) const { return inputs.at(input); }

  // Each throws Fault unless the input is that.
  double scalar(size_t input) const;
  Ints integers(size_t input) const;
  Dims sizes(size_t input) const;
  PerChannel channel_values(size_t input, const Dim& channels) const;  // none when the weights are absent

  Recipe recipe(size_t first_input = 0) const;  // of what the node makes of its constants, from that input on

  // The node's own operator, on `operands`.
  Operands kept(Operands operands, Attributes attributes) const;
};

// A rule gives the node's first outputs. When it gives too few, or throws Fault, the node is kept as it stands.
struct Rule {
  enum class Needs : uint8_t {
    shapes,        // printable ones, on a valid node
    input_shapes,  // printable ones; the rule makes the likeliest reading of a node whose shapes do not fit
    nothing,
  };
  static constexpr std::string_view kKeepsAll = "*";  // the term has the node's attributes as they are

  std::string_view ops;  // separated by blanks
  // The attributes that the rule takes into account. A node that sets any other is kept as it stands, so that nothing
  // is dropped unseen.
  std::string_view attributes;
  Operands (*apply)(const Site&);
  Needs needs = Needs::shapes;
};

std::span<const Rule> arithmetic_rules();
std::span<const Rule> layer_rules();
std::span<const Rule> layout_rules();
std::span<const Rule> resize_rules();
std::span<const Rule> selection_rules();
std::span<const Rule> window_rules();

// Throws Fault, so that the node is kept, unless `condition`.
void require(bool condition);
Ints axes_from(int64_t first, int64_t rank);
Operands outputs_of(const Operand& first, const Node& node);
// Real weights, and not one number that is said to fill a huge shape.
bool is_weights(const Site& site, const Operand& x);
// `term`, whose second operand is its weights, as a layer with these channels, and then its bias.
Operand add_layer(const Site& site, Term term, const Shape& result, int64_t channel_axis, const Operand& bias);

}  // namespace mxviz::diff
