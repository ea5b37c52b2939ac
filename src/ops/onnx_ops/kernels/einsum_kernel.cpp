// Einsum, as one nest of loops over all its axes.
#include <algorithm>
#include <map>
#include <numeric>

#include "ops/arithmetic/einsum_equation.h"
#include "ops/onnx_ops/arrays.h"
#include "ops/onnx_ops/kernels/kernels.h"
#include "ops/onnx_ops/kernels/layers.h"

namespace mxviz::onnx_ops::kernels {
namespace {

struct Loop {
  int64_t length = 1;
  Ints strides;  // of each operand, and last of the result
};

// The longest comes last.
std::vector<Loop> loops_of(const NodeFacts& node) {
  const EinsumEquation equation(text_of(node.node(), "equation"));
  const size_t count = node.input_count();
  std::map<int64_t, Loop> by_label;
  for (size_t tensor = 0; tensor <= count; ++tensor) {
    const bool is_result = tensor == count;
    const Ints dims = is_result ? output_dims(node) : filled_input(node, tensor).dims();
    const Subscripts& subscripts = is_result ? equation.result : equation.operands[tensor];
    const std::optional<int64_t> dotted = subscripts.dotted_axes(std::ssize(dims));
    decline_if(!dotted);
    const Ints labels = subscripts.labels(*dotted);
    const Ints strides = strides_of(dims);
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] == 1) continue;
      decline_if(is_result && std::ranges::count(labels, labels[axis]) > 1);
      Loop& loop = by_label[labels[axis]];
      loop.length = dims[axis];
      loop.strides.resize(count + 1);
      loop.strides[tensor] += strides[axis];
    }
  }
  std::vector<Loop> loops = {{.strides = Ints(count + 1)}};
  for (const auto& [label, loop] : by_label) loops.push_back(loop);
  std::ranges::sort(loops, {}, &Loop::length);
  return loops;
}

double round_count(const std::vector<Loop>& loops) {
  double rounds = 1;
  for (const Loop& loop : loops) rounds *= static_cast<double>(loop.length);
  return rounds;
}

}  // namespace

Arrays einsum(const NodeFacts& node) {
  std::vector<Loop> outer = loops_of(node);
  Numbers sums(count_of(output_dims(node)));
  require_exact_products(node, round_count(outer) / static_cast<double>(sums.size()));
  const Loop inner = outer.back();
  outer.pop_back();
  std::vector<Numbers> operands(node.input_count());
  // With an infinity, the result would depend on the order of the products.
  for (size_t index = 0; index < operands.size(); ++index) operands[index] = finite_numbers(input(node, index));
  Ints lengths(outer.size());
  std::ranges::transform(outer, lengths.begin(), &Loop::length);

  Ints at(outer.size());
  const auto offset_in = [&](size_t tensor) {
    int64_t offset = 0;
    for (size_t index = 0; index < outer.size(); ++index) offset += at[index] * outer[index].strides[tensor];
    return offset;
  };
  Numbers products;
  do {
    products.assign(inner.length, 1);
    for (size_t tensor = 0; tensor < operands.size(); ++tensor) {
      const double* const factors = &operands[tensor][offset_in(tensor)];
      for (int64_t step = 0; step < inner.length; ++step) products[step] *= factors[step * inner.strides[tensor]];
    }
    double* const target = &sums[offset_in(operands.size())];
    for (int64_t step = 0; step < inner.length; ++step) target[step * inner.strides.back()] += products[step];
  } while (advance(at, lengths));
  return {output(node, sums)};
}

double einsum_steps(const NodeFacts& node) {
  const std::vector<Loop> loops = loops_of(node);
  const double per_tensor = 1 + static_cast<double>(loops.size()) / static_cast<double>(loops.back().length);
  return round_count(loops) * per_tensor * static_cast<double>(node.input_count() + 1);
}

}  // namespace mxviz::onnx_ops::kernels
