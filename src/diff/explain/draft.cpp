#include "diff/explain/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "diff/sorting.h"
#include "onnx_ops/access.h"

namespace mxviz::diff {
namespace {

std::string value_text(const Attribute* attribute) {
  if (!attribute) return "unset";
  return to_text(attribute->value) + (attribute->is_default ? " (by default)" : "");
}

}  // namespace

void Draft::leave_unproven(std::string help) {
  finding.severity = Severity::warning;
  finding.code = kUnproven;
  finding.defect.clear();
  finding.help = std::move(help);
}

std::string label_of(const Side& side, Steps steps) {
  const std::vector<NodeId> ids = side.origins(steps.first(std::min<size_t>(steps.size(), 1)));
  if (ids.empty()) return "result";
  const Node& node = side.given().graph[ids.front()];
  return node.is_variable() ? fmt::format("'{}'", node.name) : fmt::format("'{}' ({})", node.name, node.op);
}

std::vector<Contrast> contrasts_of(const Node& a, const Node& b, const std::vector<std::string>& names) {
  std::set<std::string> all(names.begin(), names.end());
  for (const Node* node : {&a, &b}) {
    for (const Attribute& attribute : node->attributes) {
      if (names.empty()) all.insert(attribute.name);
    }
  }
  std::vector<Contrast> contrasts;
  for (const std::string& name : all) {
    const Attribute *first = find(a.attributes, name), *second = find(b.attributes, name);
    if (first && second ? same_value(first->value, second->value) : first == second) continue;
    contrasts.push_back({name, value_text(first), value_text(second)});
  }
  return contrasts;
}

std::string formula_of(const Side& side, NodeId step) {
  static const std::map<std::string_view, char> kSigns = {{"Add", '+'}, {"Sub", '-'}, {"Mul", '*'}, {"Div", '/'}};
  const Node& node = side.graph()[step];
  if (node.is_variable()) return "the input";
  if (const auto* blocked = side.is_mxnet() && !node.rule ? find_value<std::string>(node.attributes, "op") : nullptr)
    return *blocked;
  if (const auto* code = find_value<int64_t>(node.attributes, "to"); code && onnx_ops::dtype_of_onnx_code(*code)) {
    return fmt::format("Cast to {}", name_of(onnx_ops::dtype_of_onnx_code(*code).value()));
  }
  if (const auto* slope = find_value<double>(node.attributes, "alpha"); slope && node.op == "LeakyRelu") {
    return fmt::format("LeakyRelu with alpha {}", shortest_text(*slope));
  }
  const auto sign = kSigns.find(node.op);
  for (size_t place = 0; sign != kSigns.end() && node.inputs.size() == 2 && place < 2; ++place) {
    const std::optional<Array>& value = side.facts()[node.inputs[place]].value;
    if (!value || value->size() != 1) continue;
    const std::string number = shortest_text(value->number(0));
    return fmt::format("{} {} {}", place == 0 ? number : "x", sign->second, place == 0 ? "x" : number);
  }
  return node.op;
}

Explainer::Explainer(const Side& model, const Side& other, const Comparer& comparer, const Alignment& alignment)
    : model_(model),
      other_(other),
      comparer_(comparer),
      alignment_(alignment),
      paired_(model.graph().size()),
      other_paired_(other.graph().size()),
      divergence_(model.form().terms.size()) {
  for (const Pair& pair : alignment.pairs) {
    if (model.form()[pair.model].op == kOutput) continue;
    for (const NodeId step : model.form()[pair.model].steps) paired_[step] = true;
    for (const NodeId step : other.form()[pair.other].steps) other_paired_[step] = true;
  }
}

Drafts Explainer::run() {
  for (pair_ = 0; pair_ < alignment_.pairs.size(); ++pair_) {
    explain_gaps();
    explain_moved_stage();
  }
  for (pair_ = 0; pair_ < alignment_.pairs.size(); ++pair_) {
    explain_pair();
    trace_shape();
  }
  sort_stably(drafts_, &Draft::pair);
  return std::move(drafts_);
}

void Explainer::also_blame(Draft& draft, Steps steps, Steps other_steps) const {
  for (const NodeId id : model_.origins(steps)) blame(draft.finding, model_.given().graph, id, false);
  for (const NodeId id : other_.origins(other_steps)) blame(draft.finding, other_.given().graph, id, true);
}

Draft& Explainer::add(std::string code, Steps steps, Steps other_steps, std::string message) {
  Draft& draft = drafts_.emplace_back();
  draft.pair = pair_;
  draft.finding.code = std::move(code);
  draft.finding.message = std::move(message);
  also_blame(draft, steps, other_steps);
  return draft;
}

Draft& Explainer::add(std::string code, Steps steps, Steps other_steps, std::string_view ours,
                      std::string_view theirs) {
  return add(std::move(code), steps, other_steps,
             fmt::format("{} {}, but the other model's {} {}", label_of(model_, steps), ours,
                         label_of(other_, other_steps), theirs));
}

Draft& Explainer::add_contrasts(std::string code, Steps steps, Steps other_steps, std::vector<Contrast> contrasts) {
  std::vector<std::string> ours, theirs;
  for (const Contrast& contrast : contrasts) {
    ours.push_back(fmt::format("{} {}", contrast.subject, contrast.value));
    theirs.push_back(contrasts.size() == 1 ? contrast.other_value
                                           : fmt::format("{} {}", contrast.subject, contrast.other_value));
  }
  Draft& draft = add(std::move(code), steps, other_steps, fmt::format("has {}", fmt::join(ours, " and ")),
                     fmt::format("has {}", fmt::join(theirs, " and ")));
  for (const Contrast& contrast : contrasts) draft.kind += contrast.subject;
  draft.finding.contrasts = std::move(contrasts);
  return draft;
}

}  // namespace mxviz::diff
