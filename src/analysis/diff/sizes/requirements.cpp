#include "analysis/diff/sizes/requirements.h"

#include <algorithm>
#include <tuple>

#include "analysis/diff/sorting.h"
#include "ops/onnx_ops/access.h"

namespace mxviz::diff {
namespace {

using Kind = Requirement::Kind;
using RequirementKey = std::tuple<Kind, std::string, std::string>;

// The same for requirements that say the same.
RequirementKey key_of(const Requirement& requirement) {
  const std::string left = requirement.left.key();
  const std::string right = requirement.right.key();
  if (!requirement.is_bound() && right < left) return {requirement.kind, right, left};
  return {requirement.kind, left, right};
}

// It is about sizes that the user can choose, and may fail at some of them.
bool restricts_names(const Requirement& requirement) {
  const auto& [kind, left, right, step] = requirement;
  if (!left.is_printable() || !right.is_printable()) return false;
  if ((left.is_number() && right.is_number()) || left == right) return false;
  if (kind == Kind::at_least) return !surely_at_most(right, left);
  if (kind == Kind::broadcasts) return left != 1 && right != 1;
  return true;
}

// Inference records only the sizes that must be equal. It takes the rest for granted until they are numbers, so they
// are read off the steps here.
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
  void visit(const NodeFacts& step) try {
    const std::string& op = step.node().op;
    const Family family = step.node().family;
    const Shape result = step.shape(Out());

    if (op == "Reshape") add(Kind::equal, step.shape(In(0)).elements(), result.elements());
    if (op == "Gather" || op == "GatherElements") add_indices(step);
    if (op == "TopK") add(Kind::at_least, size_along_axis(step), onnx_ops::scalar_of(step.facts(In(1))));
    if (op == "MatMul") add_broadcast(step.shape(In(0)).until(-2), step.shape(In(1)).until(-2));
    if (op == "Expand") add_broadcast(step.shape(In(0)), onnx_ops::elements_of(step.facts(In(1))).value_or(Dims()));
    if (family == Family::arithmetic && op != "CastLike") add_broadcasts(step);
    if (family == Family::pooling || op.starts_with("Conv")) add_least_size(result, 1);  // the window has to fit
    if (op == "Pad") add_least_size(result, 0);  // negative padding cannot take more than there is
  } catch (const Fault&) {
    return;  // a rank is not known, so the normal form keeps the step as it is, with all that it demands
  }

  static Dim size_along_axis(const NodeFacts& step) { return step.shape(In(0))[onnx_ops::int_of(step.node(), "axis")]; }

  void add(Kind kind, const Dim& left, const Dim& right) {
    const Requirement requirement{kind, left, right, step_};
    if (!restricts_names(requirement)) return;
    const bool is_new = known_.insert(key_of(requirement)).second;
    if (is_new) found_.push_back(requirement);
  }

  void add_least_size(const Shape& shape, int64_t least) {
    for (const Dim& size : shape.dims()) add(Kind::at_least, size, least);
  }

  void add_broadcast(const Shape& a, const Shape& b) {
    if (!a.has_rank() || !b.has_rank()) return;
    for (int64_t axis = -std::min(a.rank(), b.rank()); axis < 0; ++axis) add(Kind::broadcasts, a[axis], b[axis]);
  }

  // Neighbours are not enough: in a sum of the sizes N, 1 and M, it is N and M that have to fit.
  void add_broadcasts(const NodeFacts& step) {
    constexpr size_t kInputsBack = 8;
    for (size_t later = 1; later < step.input_count(); ++later) {
      for (size_t earlier = later - std::min(later, kInputsBack); earlier < later; ++earlier) {
        add_broadcast(step.shape(In(earlier)), step.shape(In(later)));
      }
    }
  }

  // The index 4 needs 5 elements, and so does the index -5.
  void add_indices(const NodeFacts& step) {
    const std::optional<Ints> indices = onnx_ops::integers_of(step.facts(In(1)));
    if (!indices || indices->empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(*indices);
    add(Kind::at_least, size_along_axis(step), max(Dim(highest) + 1, -Dim(lowest)));
  }

  NodeId step_ = 0;  // that is being visited
  Requirements found_;
  std::set<RequirementKey> known_;
};

}  // namespace

bool Requirement::holds_at(const Sizes& sizes) const try {
  const int64_t a = number_at(left, sizes);
  const int64_t b = number_at(right, sizes);
  if (kind == Kind::at_least) return a >= b;
  if (kind == Kind::equal) return a == b;
  return a == b || a == 1 || b == 1;
} catch (const Fault&) {
  return false;  // a division by 0, or an overflow
}

bool Requirement::says_the_same(const Requirement& other) const {
  if (kind != other.kind) return false;
  if (left == other.left && right == other.right) return true;
  return !is_bound() && left == other.right && right == other.left;
}

std::set<std::string> Requirement::names() const {
  NamesAndNumbers parts;
  parts.add(left);
  parts.add(right);
  return std::move(parts.names);
}

Requirements requirements_of(const Side& side) { return Collector().run(side); }

}  // namespace mxviz::diff
