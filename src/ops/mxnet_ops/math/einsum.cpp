// Einstein's notation for products and sums.
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "ops/mxnet_ops/math/families.h"
#include "ops/mxnet_ops/shared/term.h"

namespace mxviz::mxnet_ops::math {
namespace {

constexpr std::string_view kEllipsis = "...";

// A label is a letter, or for an axis under "..." its place from the end, which is negative.
using Labels = Ints;

// The subscripts of one tensor: "b...ij".
struct Subscripts {
  std::string letters;
  std::optional<size_t> ellipsis;  // how many of the letters stand before it

  static std::optional<Subscripts> parse(std::string text) {
    Subscripts result;
    if (const size_t place = text.find(kEllipsis); place != std::string::npos) {
      result.ellipsis = place;
      text.erase(place, kEllipsis.size());
    }
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    if (!std::ranges::all_of(text, is_letter)) return std::nullopt;
    result.letters = std::move(text);
    return result;
  }

  Labels labels(int64_t unnamed) const {
    Labels result(letters.begin(), letters.end());
    for (int64_t label = -1; ellipsis && label >= -unnamed; --label) {
      result.insert(result.begin() + static_cast<std::ptrdiff_t>(*ellipsis), label);
    }
    return result;
  }
};

struct Equation {
  std::vector<Labels> inputs;
  Labels output;
};

class Einsum : public MxnetOperator {
 public:
  explicit Einsum(AttrReader& attrs) : count_(attrs.num_args()), text_(attrs.value_or<std::string>("subscripts", "")) {
    attrs.value_or<int64_t>("optimize", 0);
    std::erase(text_, ' ');
    if (const std::string problem = parse(); !problem.empty()) attrs.reject("subscripts", problem);
  }

  Ports ports() const override { return {.inputs = numbered_inputs(count_)}; }

  void infer_shapes(ShapeContext& ctx) const override {
    const std::optional<Equation> equation = labelled(ctx);
    if (!equation) return;
    std::map<int64_t, Shape> sizes;  // a size of 1 stretches, under any label
    for (size_t index = 0; index < count_; ++index) {
      auto size = ctx.shape(In(index)).dims();
      for (size_t axis = 0; axis < size.size(); ++axis) {
        Shape& known = sizes.try_emplace(equation->inputs[index][axis], Shape{1}).first->second;
        known = ctx.broadcast(known, Shape{size[axis]});
      }
    }
    Shape result = Shape::scalar();
    for (const int64_t label : equation->output) result = result + sizes.at(label);
    ctx.unify(Out(), result);
  }

  // Of more than two inputs the cost depends on the order of the products.
  Dim macs(const NodeFacts& facts) const override {
    if (count_ == 1) return 0;
    const std::optional<Equation> equation = labelled(facts);
    if (!equation || count_ > 2) return {};
    Dim total = 1;
    for (const auto& [label, size] : largest_sizes(facts, *equation)) total = total * size;
    return total;
  }

  void lower(Emitter& out) const override {
    const std::optional<Equation> equation = labelled(out);
    if (!equation) Emitter::block("the rank of an input is unknown");
    const std::map<int64_t, Dim> sizes = largest_sizes(out, *equation);
    Values operands;
    std::vector<std::string> terms;
    Terms factors;
    for (size_t index = 0; index < count_; ++index) {
      const Term input = Term::input(out, index).ready(Works::on_numbers);
      const Labels& labels = equation->inputs[index];
      if (labels.empty()) {
        factors.push_back(input);
        continue;
      }
      Dims whole;
      for (const int64_t label : labels) whole.push_back(sizes.at(label));
      operands.push_back(input.expand(whole));
      terms.push_back(spelt(labels, sizes));
    }
    if (!operands.empty()) {
      const std::string text = fmt::format("{}->{}", fmt::join(terms, ","), spelt(equation->output, sizes));
      factors.emplace_back(out, out.emit("Einsum", operands, {{"equation", text}}));
    }
    Term result = factors.front();
    for (size_t index = 1; index < factors.size(); ++index) result = result * factors[index];
    out.fit_output(result);
  }

  std::string detail() const override { return text_; }

 private:
  // Returns what is wrong, if anything.
  std::string parse() {
    const size_t arrow = text_.find("->");
    const std::string left = text_.substr(0, arrow) + ",";
    std::map<char, size_t> uses;
    for (size_t begin = 0, end = 0; (end = left.find(',', begin)) != std::string::npos; begin = end + 1) {
      const std::optional<Subscripts> term = Subscripts::parse(left.substr(begin, end - begin));
      if (!term) return "a term of the subscripts may hold only letters and one '...'";
      for (const char letter : term->letters) ++uses[letter];
      inputs_.push_back(*term);
    }
    if (inputs_.size() != count_)
      return fmt::format("the subscripts have {} terms for {} inputs", inputs_.size(), count_);
    if (arrow == std::string::npos) {
      output_.ellipsis = 0;
      for (const auto& [letter, count] : uses) output_.letters.append(count == 1 ? 1 : 0, letter);
      return {};
    }
    const std::optional<Subscripts> result = Subscripts::parse(text_.substr(arrow + 2));
    if (!result) return "the result's subscripts may hold only letters and one '...'";
    output_ = *result;
    for (const char letter : output_.letters) {
      if (uses.erase(letter) == 0) return fmt::format("the result's subscript '{}' is repeated or in no input", letter);
    }
    return {};
  }

  std::optional<Equation> labelled(const NodeFacts& facts) const {
    Equation equation;
    int64_t most_unnamed = 0;
    for (size_t index = 0; index < count_; ++index) {
      const Shape shape = facts.shape(In(index));
      if (!shape.has_rank()) return std::nullopt;
      const Subscripts& term = inputs_[index];
      const int64_t unnamed = shape.rank() - std::ssize(term.letters);
      if (unnamed < 0 || (unnamed > 0 && !term.ellipsis)) {
        throw Fault("shape",
                    fmt::format("input {} has {} axes, but {} subscripts", index, shape.rank(), term.letters.size()));
      }
      most_unnamed = std::max(most_unnamed, unnamed);
      equation.inputs.push_back(term.labels(unnamed));
    }
    equation.output = output_.labels(most_unnamed);
    return equation;
  }

  static std::map<int64_t, Dim> largest_sizes(const NodeFacts& facts, const Equation& equation) {
    std::map<int64_t, Dim> sizes;
    for (size_t index = 0; index < equation.inputs.size(); ++index) {
      const Dims dims = facts.shape(In(index)).dims();
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        Dim& size = sizes.try_emplace(equation.inputs[index][axis], 1).first->second;
        if (surely_equal(size, 1)) size = dims[axis];
      }
    }
    return sizes;
  }

  // Runtimes agree only on lower-case letters without an ellipsis.
  static std::string spelt(const Labels& labels, const std::map<int64_t, Dim>& all) {
    if (all.size() > 'z' - 'a' + 1) Emitter::block(fmt::format("it has {} subscripts, and ONNX has 26", all.size()));
    std::string text;
    for (const int64_t label : labels) text += static_cast<char>('a' + std::distance(all.begin(), all.find(label)));
    return text;
  }

  size_t count_;
  std::string text_;
  std::vector<Subscripts> inputs_;
  Subscripts output_;
};

}  // namespace

void add_einsum(Catalogue& catalogue) { catalogue.add<Einsum>("_npi_einsum", Family::layer); }

}  // namespace mxviz::mxnet_ops::math
