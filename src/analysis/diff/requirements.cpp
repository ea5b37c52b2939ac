#include "analysis/diff/requirements.h"

#include <algorithm>
#include <tuple>

#include "analysis/diff/sorting.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using Kind = Requirement::Kind;

std::tuple<Kind, std::string, std::string> key_of(const Requirement& requirement) {
  const std::string left = requirement.left.key();
  const std::string right = requirement.right.key();
  const bool is_symmetric = requirement.kind != Kind::at_least;
  return is_symmetric && right < left ? std::tuple(requirement.kind, right, left)
                                      : std::tuple(requirement.kind, left, right);
}

// Inference records the sizes that must be equal. The rest it takes for granted until they are numbers.
class Collector {
 public:
  Requirements run(const Side& side) {
    const Facts& facts = side.true_facts();
    for (const Constraint& constraint : facts.constraints()) {
      step_ = constraint.node;
      add(Kind::equal, constraint.left, constraint.right);
    }
    for (step_ = 0; step_ < side.graph().size(); ++step_) {
      if (side.graph()[step_].rule) visit(FactsAt(side.graph(), facts, step_));
    }
    sort_stably(found_, &Requirement::step);
    return std::move(found_);
  }

 private:
  void add(Kind kind, const Dim& left, const Dim& right) {
    if (!left.is_printable() || !right.is_printable() || (left.is_number() && right.is_number())) return;
    if (left == right || (kind == Kind::at_least && surely_at_most(right, left))) return;
    if (kind == Kind::broadcasts && (left == 1 || right == 1)) return;
    const Requirement requirement{kind, left, right, step_};
    if (known_.insert(key_of(requirement)).second) found_.push_back(requirement);
  }

  void add_broadcast(const Shape& a, const Shape& b) {
    if (!a.has_rank() || !b.has_rank()) return;
    for (int64_t axis = -std::min(a.rank(), b.rank()); axis < 0; ++axis) add(Kind::broadcasts, a[axis], b[axis]);
  }

  // Each against a few before it, since a size of 1 between two others says nothing of those.
  void add_broadcasts(const NodeFacts& node) {
    constexpr size_t kReach = 8;
    for (size_t later = 1; later < node.input_count(); ++later) {
      for (size_t earlier = later - std::min(later, kReach); earlier < later; ++earlier) {
        add_broadcast(node.shape(In(earlier)), node.shape(In(later)));
      }
    }
  }

  void add_indices(const NodeFacts& node) {
    const std::optional<Ints> indices = onnx_ops::integers_of(node.facts(In(1)));
    if (!indices || indices->empty()) return;
    const Dim size = node.shape(In(0))[onnx_ops::int_of(node.node(), "axis")];
    add(Kind::at_least, size, max(Dim(std::ranges::max(*indices)) + 1, -Dim(std::ranges::min(*indices))));
  }

  void visit(const NodeFacts& node) try {
    const std::string& op = node.node().op;
    const Shape result = node.shape(Out());
    if (op == "Reshape") add(Kind::equal, node.shape(In(0)).elements(), result.elements());
    if (op == "Gather" || op == "GatherElements") add_indices(node);
    if (op == "TopK")
      add(Kind::at_least, node.shape(In(0))[onnx_ops::int_of(node.node(), "axis")],
          onnx_ops::scalar_of(node.facts(In(1))));
    if (op == "MatMul") add_broadcast(node.shape(In(0)).until(-2), node.shape(In(1)).until(-2));
    if (op == "Expand") add_broadcast(node.shape(In(0)), onnx_ops::elements_of(node.facts(In(1))).value_or(Dims()));
    if (node.node().family == Family::arithmetic && op != "CastLike") add_broadcasts(node);
    // A window has to fit, and padding that is negative has to leave something.
    const bool slides = node.node().family == Family::pooling || op.starts_with("Conv");
    for (const Dim& size : slides || op == "Pad" ? result.dims() : Dims()) add(Kind::at_least, size, slides ? 1 : 0);
  } catch (const Fault&) {
    return;  // a rank is not known, so the node is kept as it stands, with all that it demands
  }

  NodeId step_ = 0;
  Requirements found_;
  std::set<std::tuple<Kind, std::string, std::string>> known_;
};

}  // namespace

bool Requirement::holds_at(const Sizes& sizes) const try {
  const int64_t a = number_at(left, sizes);
  const int64_t b = number_at(right, sizes);
  if (kind == Kind::at_least) return a >= b;
  return a == b || (kind == Kind::broadcasts && (a == 1 || b == 1));
} catch (const Fault&) {
  return false;  // a division by 0, or an overflow
}

bool Requirement::says_the_same(const Requirement& other) const {
  if (kind != other.kind) return false;
  return (left == other.left && right == other.right) ||
         (kind != Kind::at_least && left == other.right && right == other.left);
}

Requirements requirements_of(const Side& side) { return Collector().run(side); }

}  // namespace mxviz::diff
