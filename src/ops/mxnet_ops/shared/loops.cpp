#include "ops/mxnet_ops/shared/loops.h"

#include <utility>

namespace mxviz::mxnet_ops {

int64_t unrolled(int64_t count, std::string_view what, int64_t nodes_each) {
  constexpr int64_t kMostNodes = 25'000;
  const int64_t most = kMostNodes / nodes_each;
  if (count > most) Emitter::block(fmt::format("it has {} {}, and the limit is {}", count, what, most));
  return count;
}

Exprs loop(const Dim& count, const Exprs& start, const std::function<Exprs(const Expr&, const Exprs&)>& step) {
  Emitter& out = start.front().out();
  Values inputs = {out.size(count), out.scalar(1, DType::boolean)};
  Emitter::Body body = {.name = "body",
                        .parameters = {{.shape = Shape::scalar(), .dtype = DType::int64},
                                       {.shape = Shape::scalar(), .dtype = DType::boolean}}};
  for (const Expr& term : start) {
    inputs.push_back(term);
    body.parameters.push_back({.shape = term.shape(), .dtype = term.dtype()});
  }
  body.write = [&](const Values& parameters) {
    const Exprs state = exprs_of(out, std::span(parameters).subspan(2));
    Values results = {parameters[1]};
    for (const Expr& term : step({out, parameters[0]}, state)) results.push_back(term);
    return results;
  };
  Exprs end = exprs_of(out, out.emit("Loop", inputs, {}, start.size(), {body}));
  for (size_t index = 0; index < end.size(); ++index) end[index] = end[index].reshape(start[index].shape());
  return end;
}

Values scan(Emitter& out, const Values& states, const Values& sequences, size_t stacked, bool backwards,
            std::function<Values(const Values&)> step) {
  Emitter::Body body{.name = "body", .write = std::move(step)};
  for (const Value state : states) body.parameters.push_back({.shape = out.shape(state), .dtype = out.dtype(state)});
  Values inputs = states;
  for (const Value sequence : sequences) {
    body.parameters.push_back({.shape = out.shape(sequence).from(1), .dtype = out.dtype(sequence)});
    inputs.push_back(sequence);
  }
  Attributes attributes = {{"num_scan_inputs", sequences.size()}};
  if (backwards) {
    attributes.emplace_back("scan_input_directions", Ints(sequences.size(), 1));
    attributes.emplace_back("scan_output_directions", Ints(stacked, 1));
  }
  return out.emit("Scan", inputs, attributes, states.size() + stacked, {body});
}

}  // namespace mxviz::mxnet_ops
