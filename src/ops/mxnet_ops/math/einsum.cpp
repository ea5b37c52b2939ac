// Einstein's notation for products and sums.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "ops/arithmetic/einsum_equation.h"
#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/axes.h"
#include "ops/mxnet_ops/shared/expr.h"
#include "ops/mxnet_ops/shared/idioms.h"

namespace mxviz::mxnet_ops::math {
namespace {

using Labels = Ints;  // as Subscripts::labels gives them

struct AxisLabels {
  std::vector<Labels> inputs;
  Labels output;
};

bool has_only_letters(const Subscripts& subscripts) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return std::ranges::all_of(subscripts.letters(), is_letter);
}

// Takes the diagonal for each label that repeats, so "iji" becomes "ji". OpenCV's Einsum corrupts memory on "ii".
Expr without_repeated_labels(Expr operand, Labels& labels) {
  for (int64_t axis = 0; axis < std::ssize(labels);) {
    const int64_t label = labels[axis];
    const auto repeat = std::find(labels.begin() + axis + 1, labels.end(), label);
    if (repeat == labels.end()) {
      ++axis;
      continue;
    }
    operand = diagonal(operand.transpose(moved_last({axis, repeat - labels.begin()}, operand.rank())));
    labels.erase(repeat);
    labels.erase(labels.begin() + axis);
    labels.push_back(label);
  }
  return operand;
}

class Einsum : public MxnetOperator {
 public:
  explicit Einsum(AttrReader& attrs)
      : count_(attrs.num_args()), equation_(attrs.value_or<std::string>("subscripts", "")) {
    attrs.value_or<int64_t>("optimize", 0);
    const std::string problem = find_problem();
    if (!problem.empty()) attrs.reject("subscripts", problem);
  }

  Ports ports() const override { return {.inputs = numbered_inputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const std::optional<AxisLabels> axes = labelled(ctx);
    if (!axes) return;
    std::map<int64_t, Shape> sizes;  // a size of 1 stretches, under any label
    for (size_t index = 0; index < count_; ++index) {
      auto size = ctx.shape(In(index)).dims();
      for (size_t axis = 0; axis < size.size(); ++axis) {
        Shape& known = sizes.try_emplace(axes->inputs[index][axis], Shape{1}).first->second;
        known = ctx.broadcast(known, Shape{size[axis]});
      }
    }
    Shape result = Shape::scalar();
    for (const int64_t label : axes->output) result = result + sizes.at(label);
    ctx.unify(Out(), result);
  }

  // Of more than two inputs the cost depends on the order of the products.
  Dim macs(const NodeFacts& facts) const override {
    if (count_ == 1) return 0;
    const std::optional<AxisLabels> axes = labelled(facts);
    if (!axes || count_ > 2) return {};
    Dim total = 1;
    for (const auto& [label, size] : largest_sizes(facts, *axes)) total = total * size;
    return total;
  }

  void lower(Emitter& out) const override {
    const std::optional<AxisLabels> axes = labelled(out);
    if (!axes) Emitter::block("the rank of an input is unknown");
    const std::map<int64_t, Dim> sizes = largest_sizes(out, *axes);
    Values operands;
    std::vector<std::string> terms;
    Exprs factors;
    for (size_t index = 0; index < count_; ++index) {
      const Expr input = Expr::input(out, index).ready(Works::on_numbers);
      Labels labels = axes->inputs[index];
      if (labels.empty()) {
        factors.push_back(input);
        continue;
      }
      Dims whole;
      for (const int64_t label : labels) whole.push_back(sizes.at(label));
      operands.push_back(without_repeated_labels(input.expand(whole), labels));
      terms.push_back(letters_of(labels, sizes));
    }
    if (!operands.empty()) {
      const std::string text = fmt::format("{}->{}", fmt::join(terms, ","), letters_of(axes->output, sizes));
      factors.emplace_back(out, out.emit("Einsum", operands, {{"equation", text}}));
    }
    Expr result = factors.front();
    for (size_t index = 1; index < factors.size(); ++index) result = result * factors[index];
    out.fit_output(result);
  }

  std::string detail() const override { return equation_.text; }

 private:
  // Empty if MXNet accepts the equation.
  std::string find_problem() const {
    std::set<char> unused;
    for (const Subscripts& operand : equation_.operands) {
      if (!has_only_letters(operand)) return "a term of the subscripts may hold only letters and one '...'";
      for (const char letter : operand.letters()) unused.insert(letter);
    }
    if (equation_.operands.size() != count_) {
      return fmt::format("the subscripts have {} terms for {} inputs", equation_.operands.size(), count_);
    }

    if (!has_only_letters(equation_.result)) return "the result's subscripts may hold only letters and one '...'";
    for (const char letter : equation_.result.letters()) {
      if (!unused.contains(letter))
        return fmt::format("the result's subscript '{}' is repeated or in no input", letter);
      unused.erase(letter);
    }
    return {};
  }

  std::optional<AxisLabels> labelled(const NodeFacts& facts) const {
    AxisLabels axes;
    int64_t most_dotted = 0;
    for (size_t index = 0; index < count_; ++index) {
      const Shape shape = facts.shape(In(index));
      if (!shape.has_rank()) return std::nullopt;
      const Subscripts& operand = equation_.operands[index];
      const std::optional<int64_t> dotted = operand.dotted_axes(shape.rank());
      if (!dotted) {
        throw Fault("shape", fmt::format("input {} has {} axes, but {} subscripts", index, shape.rank(),
                                         operand.letters().size()));
      }
      most_dotted = std::max(most_dotted, *dotted);
      axes.inputs.push_back(operand.labels(*dotted));
    }
    axes.output = equation_.result.labels(most_dotted);
    return axes;
  }

  static std::map<int64_t, Dim> largest_sizes(const NodeFacts& facts, const AxisLabels& axes) {
    std::map<int64_t, Dim> sizes;
    for (size_t index = 0; index < axes.inputs.size(); ++index) {
      const Dims dims = facts.shape(In(index)).dims();
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        Dim& size = sizes.try_emplace(axes.inputs[index][axis], 1).first->second;
        if (surely_equal(size, 1)) size = dims[axis];
      }
    }
    return sizes;
  }

  // Runtimes agree only on lower-case letters without an ellipsis.
  static std::string letters_of(const Labels& labels, const std::map<int64_t, Dim>& all) {
    if (all.size() > 'z' - 'a' + 1) Emitter::block(fmt::format("it has {} subscripts, and ONNX has 26", all.size()));
    std::string text;
    for (const int64_t label : labels) text += static_cast<char>('a' + std::distance(all.begin(), all.find(label)));
    return text;
  }

  size_t count_;
  EinsumEquation equation_;
};

}  // namespace

void add_einsum(Catalogue& catalogue) { catalogue.add<Einsum>("_npi_einsum", Family::layer); }

}  // namespace mxviz::mxnet_ops::math
