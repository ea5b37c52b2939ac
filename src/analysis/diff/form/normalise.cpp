#include "analysis/diff/form/normalise.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <unordered_map>

#include "analysis/diff/form/exactness.h"
#include "analysis/diff/form/moves.h"
#include "analysis/diff/form/site.h"
#include "analysis/rewrite/rewrite.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

std::vector<std::string_view> words_of(std::string_view list) {
  std::vector<std::string_view> words;
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = std::min(list.find(' ', begin), list.size());
    words.push_back(list.substr(begin, end - begin));
  }
  return words;
}

const Rule* rule_for(const Node& node) {
  static const auto kRules = [] {
    std::unordered_map<std::string_view, const Rule*> rules;
    for (const auto family :
         {arithmetic_rules(), layer_rules(), layout_rules(), resize_rules(), selection_rules(), window_rules()}) {
      for (const Rule& rule : family) {
        for (const std::string_view op : words_of(rule.ops)) rules[op] = &rule;
      }
    }
    return rules;
  }();
  const auto found = kRules.find(node.op);
  if (!node.rule || found == kRules.end()) return nullptr;
  const Rule* rule = found->second;
  if (rule->attributes == Rule::kKeepsAll) return rule;
  const std::vector<std::string_view> known = words_of(rule->attributes);
  const auto is_covered = [&](const Attribute& attribute) {
    return std::ranges::count(known, attribute.name) > 0 || onnx_ops::has_default_value(node.op, attribute);
  };
  return std::ranges::all_of(node.attributes, is_covered) ? rule : nullptr;
}

class Normaliser {
 public:
  Normaliser(const GraphToNormalise& source, limits::Budget& numbers)
      : source_(source),
        graph_(source.graph),
        terms_(source.options.keep_neutral, numbers),
        tracer_(terms_),
        halved_(half_precision_nodes(source.graph, source.facts)) {
    form_.tensors.resize(graph_.tensor_count());
  }

  // A variable of a body that stands for a tensor outside. Constants come inside; the others are numbered as they are
  // first read, which does not depend on how a file orders them.
  void capture(NodeId variable, const Operand& outside, const Term& term) {
    captures_.emplace(variable, std::pair(outside, &term));
  }
  const Operands& captured() const { return captured_; }

  Form run() {
    form_.transparent.resize(graph_.size());
    needed_.resize(graph_.tensor_count());
    for (const TensorRef head : source_.outputs) needed_[graph_.tensor_index(head)] = true;
    for (NodeId id = 0; id < graph_.size(); ++id) {
      for (const TensorRef input : graph_[id].inputs) {
        if (input.present()) needed_[graph_.tensor_index(input)] = true;
      }
    }
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const auto* seed = find_value<double>(graph_[id].attributes, "seed");
      if (seed && !std::isnan(*seed)) seeds_.insert(*seed);
    }
    for (const auto& [id, position] : source_.input_positions) add_input(id, position);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!graph_[id].is_variable()) visit(id);
    }
    for (const TensorRef tensor : source_.outputs) {
      const Operand head = read(tensor);
      terms_.step = tensor.node;
      Term output{.op = std::string(kOutput),
                  .operands = {head},
                  .position = form_.outputs.size(),
                  .has_half_precision = halved_[tensor.node]};
      form_.outputs.push_back(terms_.add(std::move(output), head.shape, head.dtype).term);
    }
    form_.terms = terms_.take_terms();
    mark_exact_terms(form_);
    fuse(form_, terms_.numbers);
    return std::move(form_);
  }

 private:
  Operand& at(TensorRef tensor) { return form_.tensors[graph_.tensor_index(tensor)]; }

  void add_input(NodeId id, size_t position) {
    const TensorFacts& facts = source_.facts[{id}];
    at({id}) = terms_.add({.op = std::string(kInput), .position = position, .steps = {id}}, facts.shape, facts.dtype);
  }

  Operand add_constant(TensorRef tensor, const std::optional<Array>& value, Recipe recipe = kNoRecipe) {
    const TensorFacts& facts = source_.facts[tensor];
    return terms_.add({.op = std::string(kConstant), .value = value, .recipe = recipe, .steps = {tensor.node}},
                      facts.shape, facts.dtype);
  }

  Operand add_absent_weight(TensorRef tensor) {
    const std::string& name = graph_.name_of(tensor);
    ++form_.absent_weights;
    return add_constant(tensor, std::nullopt, recipe_of(source_.options.shared_weights.contains(name) ? name : ""));
  }

  static bool is_sizes(const TensorFacts& facts) {
    return facts.elements && facts.shape.numbers() && std::ranges::all_of(*facts.elements, &Dim::is_printable);
  }

  // Leaves are made when they are first read.
  void add_leaf(TensorRef tensor) {
    const TensorFacts& facts = source_.facts[tensor];
    const auto capture = captures_.find(tensor.node);
    if (!facts.value && is_sizes(facts)) {
      at(tensor) = terms_.add({.op = std::string(kSizes), .sizes = *facts.elements, .steps = {tensor.node}},
                              facts.shape, facts.dtype);
    } else if (facts.value) {
      at(tensor) = add_constant(tensor, facts.value);
    } else if (tracer_.has(tensor)) {
      at(tensor) = tracer_.term_for(tensor, facts);
    } else if (capture == captures_.end()) {
      at(tensor) = add_absent_weight(tensor);
    } else if (const auto& [outside, term] = capture->second; term->op == kConstant) {
      at(tensor) = add_constant(tensor, term->value, term->recipe);
    } else {
      add_input(tensor.node, source_.input_positions.size() + captured_.size());
      captured_.push_back(outside);
    }
  }

  Operand read(TensorRef tensor) {
    if (!tensor.present()) return {};
    if (!at(tensor).present()) add_leaf(tensor);
    const TensorFacts& facts = source_.facts[tensor];
    return {at(tensor).term, at(tensor).index, facts.shape, facts.dtype, tensor};
  }

  // Which tensor a dangling input stands for is only the reader's guess, so it is equal to no other.
  Operand input_of(NodeId id, size_t place) {
    Operand wired = read(graph_[id].inputs[place]);
    if (!onnx_ops::dangling_name(graph_[id], place)) return wired;
    Term guess{.op = std::string(onnx_ops::kMissingOp),
               .operands = {wired},
               .position = ++guesses_,
               .understood = false,
               .steps = {id}};
    return terms_.add(std::move(guess), wired.shape, wired.dtype);
  }

  bool is_settled(NodeId id) const {
    for (uint32_t index = 0; index < graph_[id].outputs.size(); ++index) {
      const TensorFacts& facts = source_.facts[{id, index}];
      if (!facts.value && !is_sizes(facts)) return false;
    }
    return graph_[id].op != "ConstantOfShape";
  }

  // What is made of weights alone is absent when they are, and is known by its recipe.
  bool is_made_of_absent_weights(const Site& site) const {
    const auto absent = [&](const Operand& x) { return terms_.is_absent(x); };
    const auto constant = [&](const Operand& x) { return !x.present() || terms_.is(x, kConstant); };
    return std::ranges::any_of(site.inputs, absent) && std::ranges::all_of(site.inputs, constant) &&
           site.node.subgraphs.empty() && site.node.rule && !Term{.op = site.node.op}.is_random();
  }

  Operands by_recipe(const Site& site, NodeId id) {
    static const std::set<std::string_view> kKeepOrder = {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"};
    const Recipe first = site.has(0) ? terms_[site[0]].recipe : kNoRecipe;
    if (first != kNoRecipe && kKeepOrder.contains(site.node.op)) return {add_constant({id}, std::nullopt, first)};
    const bool swaps_two_axes = site.node.op == "Transpose" && std::ssize(site.result.dims()) == 2 &&
                                onnx_ops::ints_of(site.node, "perm", {1, 0}) == Ints{1, 0};
    if (swaps_two_axes) return {add_constant({id}, std::nullopt, transposed(first))};
    Operands results;
    for (uint32_t index = 0; index < site.node.outputs.size(); ++index) {
      const Recipe recipe = recipe_of(fmt::format("{} of {}", index, text_of(site.recipe())));
      results.push_back(add_constant({id, index}, std::nullopt, recipe));
    }
    return results;
  }

  bool traces(NodeId id, const NodeFacts& facts) {
    return source_.options.trace_moves && tracer_.trace(id, facts, [&](TensorRef input) { return read(input); });
  }

  void visit(NodeId id) {
    if (is_settled(id)) return;
    const Node& node = graph_[id];
    const FactsAt facts(graph_, source_.facts, id);
    if (traces(id, facts)) return;
    const auto pinned = source_.true_shapes.find(id);
    Site site{.terms = terms_,
              .facts = facts,
              .node = node,
              .result = pinned == source_.true_shapes.end() ? facts.shape(Out()) : pinned->second,
              .dtype = facts.dtype(Out()),
              .is_pinned = pinned != source_.true_shapes.end()};
    for (size_t i = 0; i < onnx_ops::own_input_count(node); ++i) site.inputs.push_back(input_of(id, i));
    terms_.step = id;
    Operands results = is_made_of_absent_weights(site) ? by_recipe(site, id) : by_rule(site, id);
    if (results.empty()) results = as_it_stands(site, id);
    for (uint32_t index = 0; index < std::min(results.size(), node.outputs.size()); ++index)
      at({id, index}) = results[index];
    form_.transparent[id] = !results.empty() && std::ranges::any_of(site.inputs, [&](const Operand& x) {
      return x.same_tensor(results[0]) && !terms_[x].is_leaf();
    });
  }

  Operands by_rule(const Site& site, NodeId id) {
    const Rule* rule = rule_for(site.node);
    if (!rule) return {};
    const auto has_shape = [](const Operand& x) { return !x.present() || is_printable(x.shape); };
    if (rule->needs != Rule::Needs::nothing && !std::ranges::all_of(site.inputs, has_shape)) return {};
    if (rule->needs == Rule::Needs::shapes && (source_.misfits.contains(id) || !is_printable(site.result))) return {};
    try {
      Operands results = rule->apply(site);
      for (auto index = static_cast<uint32_t>(results.size()); index < site.node.outputs.size(); ++index) {
        if (needed_[graph_.tensor_index({id, index})]) return {};
      }
      return results;
    } catch (const Fault&) {
      return {};
    } catch (const std::out_of_range&) {
      return {};  // a list of integers that is too short
    }
  }

  Operands as_it_stands(const Site& site, NodeId id) {
    const Node& node = site.node;
    Term term{.op = node.op, .attributes = node.attributes, .operands = site.inputs, .understood = false};
    // Which numbers are drawn is not compared, only whether two generators draw the same.
    if (const auto* seed = find_value<double>(node.attributes, "seed"); seed && node.rule && seeds_.count(*seed) == 1) {
      unset(term.attributes, "seed");
    }
    // An operator of the file must not pass for one of the form's own.
    if (!node.rule) term.op = "Unknown " + node.op;
    if (node.op == kConstant && !find(node.attributes, onnx_ops::kRecordAttribute)) term.op = kUnreadable;
    if (node.op == kGapOp && source_.original && !node.origins.empty()) {
      const Node& original = (*source_.original)[node.origins.back()];
      term.op = "MXNet " + original.op;
      term.attributes = original.attributes;
      std::erase_if(term.attributes, [](const Attribute& attribute) { return attribute.name.starts_with("__"); });
      term.bodies.resize(original.subgraphs.size());
    }
    while (!term.operands.empty() && !term.operands.back().present() && node.subgraphs.empty())
      term.operands.pop_back();
    // How many outputs there are can decide what they hold.
    if (!node.rule || node.op == "Split") term.sizes = {std::ssize(node.outputs)};
    size_t next_capture = site.inputs.size();
    for (size_t i = 0; i < node.subgraphs.size(); ++i) {
      term.bodies.push_back(body_of(id, i, next_capture, term.operands));
      next_capture += node.subgraphs[i].captures;
    }
    return outputs_of(terms_.add(std::move(term), site.result, site.dtype), node);
  }

  // Adds what the body captures to `operands`.
  std::shared_ptr<const Form> body_of(NodeId id, size_t index, size_t first_capture, Operands& operands) {
    const Subgraph& subgraph = graph_[id].subgraphs[index];
    const Facts& facts = source_.facts.subgraph(id, index);
    if (&facts == &source_.facts.subgraph(kNoNode, 0)) return nullptr;  // inference never went in
    GraphToNormalise source{
        .options = source_.options, .graph = *subgraph.graph, .facts = facts, .outputs = subgraph.graph->heads};
    const std::vector<NodeId> variables = source.graph.free_variables();
    const size_t parameters = variables.size() - subgraph.captures;
    for (size_t i = 0; i < parameters; ++i) source.input_positions[variables[i]] = i;
    Normaliser inner(source, terms_.numbers);
    for (size_t i = 0; i < subgraph.captures; ++i) {
      const Operand outside = read(graph_[id].inputs[first_capture + i]);
      inner.capture(variables[parameters + i], outside, terms_[outside]);
    }
    terms_.step = id;
    auto body = std::make_shared<const Form>(inner.run());
    operands.insert(operands.end(), inner.captured().begin(), inner.captured().end());
    form_.absent_weights += body->absent_weights;
    return body;
  }

  const GraphToNormalise& source_;
  const Graph& graph_;
  Builder terms_;
  MoveTracer tracer_;
  std::vector<bool> halved_;  // by node
  std::vector<bool> needed_;
  std::map<NodeId, std::pair<Operand, const Term*>> captures_;
  Operands captured_;
  size_t guesses_ = 0;
  std::multiset<double> seeds_;
  Form form_;
};

}  // namespace

std::vector<bool> half_precision_nodes(const Graph& graph, const Facts& facts) {
  std::vector<bool> halved(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.outputs.empty() || facts[{id}].value || node.op == "Shape" || node.op == "Size") continue;
    const auto is_halved = [&](TensorRef input) { return input.present() && halved[input.node]; };
    halved[id] = is_half(facts[{id}].dtype) || std::ranges::any_of(node.inputs, is_halved);
  }
  return halved;
}

Form normalise(const GraphToNormalise& source) {
  constexpr size_t kSpareNumbers = 4'000'000;
  size_t stored = 0, folded = 0;
  for (NodeId id = 0; id < source.graph.size(); ++id) {
    if (source.graph[id].outputs.empty()) continue;
    const std::optional<Array>& value = source.facts[{id}].value;
    if (value) (source.graph[id].is_variable() ? stored : folded) += value->size();
  }
  // To do less instead of refusing would make the two forms unlike, and the verdict wrong.
  limits::Budget numbers(kSpareNumbers + stored, "numbers derived from constants");
  Form form = Normaliser(source, numbers).run();
  form.stored = stored;
  form.derived += folded;
  return form;
}

}  // namespace mxviz::diff
