#include "analysis/diff/form/normalise.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "analysis/diff/form/exactness.h"
#include "analysis/diff/form/fuse.h"
#include "analysis/diff/form/moves.h"
#include "analysis/diff/form/prune.h"
#include "analysis/diff/form/rules/absent_weights.h"
#include "analysis/diff/form/rules/rule.h"
#include "analysis/rewrite/rewrite.h"
#include "base/diag/limits.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::diff {
namespace {

// Integers that are known in terms of named dimensions, such as [N, 3].
bool holds_known_sizes(const TensorFacts& facts) {
  return facts.elements && facts.shape.numbers() && std::ranges::all_of(*facts.elements, &Dim::is_printable);
}

// By tensor: a node reads it, or it is an output.
std::vector<bool> used_tensors(const Graph& graph, const std::vector<TensorRef>& outputs) {
  std::vector<bool> is_used(graph.tensor_count());
  for (const TensorRef output : outputs) is_used[graph.tensor_index(output)] = true;
  for (NodeId id = 0; id < graph.size(); ++id) {
    for (const TensorRef input : graph[id].inputs) {
      if (input.present()) is_used[graph.tensor_index(input)] = true;
    }
  }
  return is_used;
}

std::multiset<double> random_seeds(const Graph& graph) {
  std::multiset<double> seeds;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const auto* seed = find_value<double>(graph[id].attributes, "seed");
    if (seed && !std::isnan(*seed)) seeds.insert(*seed);
  }
  return seeds;
}

// An MXNet operator that has no ONNX form is compared as the MXNet node, without notes such as `__lr_mult__`.
void describe_as_mxnet_node(Term& term, const Node& original) {
  term.op = std::string(kMxnetPrefix) + original.op;
  term.attributes = original.attributes;
  std::erase_if(term.attributes, [](const Attribute& attribute) { return attribute.name.starts_with("__"); });
  term.bodies.resize(original.subgraphs.size());  // null, so they equal nothing
}

class Normaliser {
 public:
  Normaliser(const GraphToNormalise& given, limits::Budget& number_budget)
      : given_(given),
        graph_(given.graph),
        terms_(given.options.keep_neutral, number_budget),
        tracer_(terms_),
        is_used_(used_tensors(given.graph, given.outputs)),
        seeds_(random_seeds(given.graph)) {
    form_.tensors.resize(graph_.tensor_count());
    form_.transparent.resize(graph_.size());
  }

  Form run() {
    for (const auto& [id, position] : given_.input_positions) operand_for({id}) = add_input(id, position);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (!graph_[id].is_variable()) add_node(id);
    }
    add_outputs();

    form_.terms = terms_.take_terms();
    mark_exact_terms(form_, is_body_);
    fuse_affine_maps(form_, terms_.number_budget);
    flatten_concats(form_);
    drop_unread_terms(form_);
    form_.has_random_terms = std::ranges::any_of(form_.terms, &Term::is_random);
    return std::move(form_);
  }

 private:
  // A tensor of the enclosing graph that a body reads.
  struct Capture {
    Operand outside;
    const Term* term;
  };

  Operand& operand_for(TensorRef tensor) { return form_.tensors[graph_.tensor_index(tensor)]; }

  Operand add_input(NodeId id, size_t position) {
    const TensorFacts& facts = given_.facts[{id}];
    return terms_.add({.op = std::string(kInput), .position = position, .steps = {id}}, facts.shape, facts.dtype);
  }

  void add_outputs() {
    const std::vector<bool> has_half_precision = half_precision_nodes(graph_, given_.facts);
    for (const TensorRef tensor : given_.outputs) {
      const Operand result = read(tensor);
      Term output{.op = std::string(kOutput),
                  .operands = {result},
                  .position = form_.outputs.size(),
                  .has_half_precision = has_half_precision[tensor.node],
                  .steps = {tensor.node}};
      form_.outputs.push_back(terms_.add(std::move(output), result.shape, result.dtype).term);
    }
  }

  Operand add_constant(TensorRef tensor, const std::optional<Array>& value, Recipe recipe = kNoRecipe) {
    const TensorFacts& facts = given_.facts[tensor];
    Term term{.op = std::string(kConstant), .value = value, .recipe = recipe, .steps = {tensor.node}};
    return terms_.add(std::move(term), facts.shape, facts.dtype);
  }

  // Its name counts only if the other model has a weight of that name too.
  Operand add_absent_weight(TensorRef tensor) {
    const std::string& name = graph_.name_of(tensor);
    const bool is_shared = given_.options.shared_weights.contains(name);
    ++form_.absent_weights;
    return add_constant(tensor, std::nullopt, recipe_of(is_shared ? name : ""));
  }

  // A constant is copied into the body. Anything else becomes one more input. Those are numbered as they are first
  // read, which does not depend on the order in which a file lists them.
  Operand add_captured(TensorRef tensor, const Capture& capture) {
    if (capture.term->op == kConstant) return add_constant(tensor, capture.term->value, capture.term->recipe);

    const size_t position = given_.input_positions.size() + captured_inputs_.size();
    captured_inputs_.push_back(capture.outside);
    return add_input(tensor.node, position);
  }

  // For a tensor that gets its term only when it is first read.
  Operand add_on_demand(TensorRef tensor) {
    const TensorFacts& facts = given_.facts[tensor];
    if (facts.value) return add_constant(tensor, facts.value);
    if (holds_known_sizes(facts)) {
      Term sizes{.op = std::string(kSizes), .sizes = *facts.elements, .steps = {tensor.node}};
      return terms_.add(std::move(sizes), facts.shape, facts.dtype);
    }
    if (tracer_.is_traced(tensor)) return tracer_.term_for(tensor, facts);

    const auto capture = captures_.find(tensor.node);
    if (capture != captures_.end()) return add_captured(tensor, capture->second);
    return add_absent_weight(tensor);
  }

  // In the shape and the type that the graph gives the tensor.
  Operand read(TensorRef tensor) {
    if (!tensor.present()) return {};

    Operand& known = operand_for(tensor);
    if (!known.present()) known = add_on_demand(tensor);

    const TensorFacts& facts = given_.facts[tensor];
    return {known.term, known.index, facts.shape, facts.dtype, tensor};
  }

  // If a file names an input that no node gives, the reader guesses which tensor was meant. A guess proves nothing, so
  // it is wrapped in a term that equals no other.
  Operand read_input(NodeId id, size_t place) {
    Operand wired = read(graph_[id].inputs[place]);
    if (!onnx_ops::dangling_name(graph_[id], place)) return wired;

    ++guess_count_;
    Term guess{.op = std::string(onnx_ops::kMissingOp),
               .operands = {wired},
               .position = guess_count_,
               .understood = false,
               .steps = {id}};
    return terms_.add(std::move(guess), wired.shape, wired.dtype);
  }

  // Inference knows all its results. ConstantOfShape goes to its rule all the same, which stores one element only.
  bool is_folded(NodeId id) const {
    for (uint32_t index = 0; index < graph_[id].outputs.size(); ++index) {
      const TensorFacts& facts = given_.facts[{id, index}];
      if (!facts.value && !holds_known_sizes(facts)) return false;
    }
    return graph_[id].op != "ConstantOfShape";
  }

  RuleContext context_for(NodeId id, const NodeFacts& facts) {
    const Node& node = graph_[id];
    const auto true_shape = given_.true_shapes.find(id);
    const bool is_pinned = true_shape != given_.true_shapes.end();
    RuleContext context{.terms = terms_,
                        .facts = facts,
                        .node = node,
                        .result = is_pinned ? true_shape->second : facts.shape(Out()),
                        .dtype = facts.dtype(Out()),
                        .is_pinned = is_pinned};
    for (size_t place = 0; place < onnx_ops::own_input_count(node); ++place) {
      context.inputs.push_back(read_input(id, place));
    }
    return context;
  }

  void add_node(NodeId id) {
    if (is_folded(id)) return;

    const FactsAt facts(graph_, given_.facts, id);
    if (given_.options.trace_moves) {
      const bool is_traced = tracer_.trace(id, facts, [&](TensorRef input) { return read(input); });
      if (is_traced) return;
    }

    const RuleContext context = context_for(id, facts);
    terms_.step = id;
    Operands results = is_made_of_absent_weights(context) ? add_by_recipe(context, id) : add_by_rule(context, id);
    if (results.empty()) results = add_as_it_stands(context, id);

    const size_t output_count = std::min(results.size(), context.node.outputs.size());
    for (uint32_t index = 0; index < output_count; ++index) operand_for({id, index}) = results[index];

    const auto is_handed_on = [&](const Operand& x) { return x.same_tensor(results[0]) && !terms_[x].is_leaf(); };
    form_.transparent[id] = !results.empty() && std::ranges::any_of(context.inputs, is_handed_on);
  }

  Operands add_by_recipe(const RuleContext& context, NodeId id) {
    const std::vector<Recipe> recipes = recipes_of_outputs(context);
    Operands results;
    for (uint32_t index = 0; index < recipes.size(); ++index) {
      results.push_back(add_constant({id, index}, std::nullopt, recipes[index]));
    }
    return results;
  }

  bool meets_needs(Rule::Needs needs, const RuleContext& context, NodeId id) const {
    if (needs == Rule::Needs::nothing) return true;

    const auto has_shape = [](const Operand& x) { return !x.present() || is_printable(x.shape); };
    if (!std::ranges::all_of(context.inputs, has_shape)) return false;
    if (needs == Rule::Needs::input_shapes) return true;
    return !given_.misfits.contains(id) && is_printable(context.result);
  }

  // For example, the rule for MaxPool gives no indices. That is enough unless something reads them.
  bool covers_used_outputs(const Operands& results, NodeId id) const {
    for (auto index = static_cast<uint32_t>(results.size()); index < graph_[id].outputs.size(); ++index) {
      if (is_used_[graph_.tensor_index({id, index})]) return false;
    }
    return true;
  }

  // Gives nothing if no rule can handle the node.
  Operands add_by_rule(const RuleContext& context, NodeId id) const {
    const Rule* rule = rule_for(context.node);
    if (!rule || !meets_needs(rule->needs, context, id)) return {};

    try {
      Operands results = rule->apply(context);
      if (!covers_used_outputs(results, id)) return {};
      return results;
    } catch (const Fault&) {
      return {};
    } catch (const std::out_of_range&) {
      return {};  // a list of integers is too short
    }
  }

  // Which numbers are drawn is not compared, only whether two generators draw the same. So a seed counts only if
  // another node has it too.
  bool has_seed_of_its_own(const Node& node) const {
    const auto* seed = find_value<double>(node.attributes, "seed");
    return seed && node.rule && seeds_.count(*seed) == 1;
  }

  Operands add_as_it_stands(const RuleContext& context, NodeId id) {
    const Node& node = context.node;
    Term term{.op = node.op, .attributes = node.attributes, .operands = context.inputs, .understood = false};
    if (has_seed_of_its_own(node)) unset(term.attributes, "seed");

    // A file's own operator "Dense" must not pass for the form's.
    if (!node.rule) term.op = std::string(kUnknownPrefix) + node.op;
    if (node.op == kConstant && !find(node.attributes, onnx_ops::kRecordAttribute)) term.op = kUnreadable;
    const bool has_no_onnx_form = node.op == kHoleOp && given_.original && !node.origins.empty();
    if (has_no_onnx_form) describe_as_mxnet_node(term, (*given_.original)[node.origins.back()]);

    // The number of outputs can decide what they hold: a Split in two is no Split in three.
    if (!node.rule || node.op == "Split") term.sizes = {std::ssize(node.outputs)};

    if (node.subgraphs.empty()) drop_trailing_absent(term.operands);
    size_t first_capture = context.inputs.size();
    for (size_t index = 0; index < node.subgraphs.size(); ++index) {
      term.bodies.push_back(normalise_body(id, index, first_capture, term.operands));
      term.sizes.emplace_back(std::ssize(term.operands));  // tells which operands belong to which body
      first_capture += node.subgraphs[index].captures;
    }
    return all_outputs(terms_.add(std::move(term), context.result, context.dtype), node);
  }

  // The node's inputs from `first_capture` on are what the body captures. Those that it needs are added to `operands`.
  std::shared_ptr<const Form> normalise_body(NodeId id, size_t index, size_t first_capture, Operands& operands) {
    const Subgraph& subgraph = graph_[id].subgraphs[index];
    const Facts& facts = given_.facts.subgraph(id, index);
    const Facts& no_facts = given_.facts.subgraph(kNoNode, 0);
    if (&facts == &no_facts) return nullptr;  // inference never went in

    // The body's free variables are its parameters, and then its captures.
    const Graph& graph = *subgraph.graph;
    const std::vector<NodeId> variables = graph.free_variables();
    const size_t parameter_count = variables.size() - subgraph.captures;
    GraphToNormalise body{.options = given_.options, .graph = graph, .facts = facts, .outputs = graph.heads};
    for (size_t i = 0; i < parameter_count; ++i) body.input_positions[variables[i]] = i;

    Normaliser inner(body, terms_.number_budget);
    inner.is_body_ = true;
    for (size_t i = 0; i < subgraph.captures; ++i) {
      const Operand outside = read(graph_[id].inputs[first_capture + i]);
      inner.captures_.emplace(variables[parameter_count + i], Capture{outside, &terms_[outside]});
    }

    auto form = std::make_shared<const Form>(inner.run());
    operands.insert(operands.end(), inner.captured_inputs_.begin(), inner.captured_inputs_.end());
    form_.absent_weights += form->absent_weights;
    return form;
  }

  const GraphToNormalise& given_;
  const Graph& graph_;
  Builder terms_;
  MoveTracer tracer_;
  std::vector<bool> is_used_;  // by tensor
  std::multiset<double> seeds_;
  size_t guess_count_ = 0;
  Form form_;

  // Only in a body.
  bool is_body_ = false;
  std::map<NodeId, Capture> captures_;  // by the variable that stands for each
  Operands captured_inputs_;
};

}  // namespace

Form normalise(const GraphToNormalise& given) {
  constexpr size_t kSpareNumbers = 4'000'000;
  size_t stored = 0;
  size_t folded = 0;
  for (NodeId id = 0; id < given.graph.size(); ++id) {
    const Node& node = given.graph[id];
    if (node.outputs.empty()) continue;

    const std::optional<Array>& value = given.facts[{id}].value;
    if (!value) continue;
    if (node.is_variable()) {
      stored += value->size();
    } else {
      folded += value->size();
    }
  }

  // Beyond the budget the model is refused. To do less instead would make the two forms unlike, and the verdict wrong.
  limits::Budget number_budget(kSpareNumbers + stored, "numbers derived from constants");
  Form form = Normaliser(given, number_budget).run();
  form.stored = stored;
  form.derived += folded;
  return form;
}

}  // namespace mxviz::diff
