#include "analysis/onnx_import/graph_reader.h"

#include <algorithm>
#include <utility>

#include "analysis/onnx_import/repair.h"
#include "base/diag/mention.h"
#include "formats/onnx_io/order.h"
#include "formats/onnx_io/schema.h"
#include "formats/onnx_io/unread.h"
#include "formats/onnx_io/versions.h"
#include "ops/onnx_ops/access.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz::onnx_import {
namespace {

// "split" for "split_output3".
std::string without_output_suffix(std::string name) {
  constexpr std::string_view kSuffix = "_output";
  name.erase(name.find_last_not_of("0123456789") + 1);
  if (name.ends_with(kSuffix)) name.resize(name.size() - kSuffix.size());
  return name;
}

Node unwired_node(const onnx_io::FileNode& file) {
  Node node{.name = file.label(), .op = file.op, .attributes = file.attributes};
  for (const std::string& name : file.outputs) {
    node.outputs.push_back(name.empty() ? Output{fmt::format("{}:{}", node.name, node.outputs.size()), true}
                                        : Output{name});
  }
  if (node.outputs.empty()) node.outputs.push_back({.name = node.name, .hidden = true});
  return node;
}

void drop_trailing_blanks(std::vector<std::string>& names) {
  while (!names.empty() && names.back().empty()) names.pop_back();
}

// An old Dropout is unknown if its mask is read. Most files only name the mask.
void drop_unread_masks(onnx_io::FileGraph& graph) {
  const auto has_old_mask = [](const onnx_io::FileNode& node) {
    return node.op == "Dropout" && node.opset < onnx_io::kDefinedMaskOpset && node.outputs.size() == 2;
  };
  if (std::ranges::none_of(graph.nodes, has_old_mask)) return;
  std::unordered_set<std::string> read;
  for (const onnx_io::FileValue& output : graph.outputs) read.insert(output.name);
  for (const onnx_io::FileNode& node : graph.nodes) {
    for (const std::string_view name : onnx_io::names_read_by(node)) read.emplace(name);
  }
  for (onnx_io::FileNode& node : graph.nodes) {
    if (has_old_mask(node) && !read.contains(node.outputs.back())) node.outputs.pop_back();
  }
}

// Of a node that fits its opset, an attribute that the dialect's form lacks is no fault, but is not understood.
bool has_form_in_dialect(const Node& node, int64_t opset) {
  if (!onnx_ops::is_known(node.op)) return false;
  const bool is_checked = onnx_io::find_schema(node.op, opset) != nullptr;
  return std::ranges::all_of(node.attributes, [&](const Attribute& attribute) {
    return onnx_ops::has_attribute(node.op, attribute.name) || (!is_checked && !attribute.name.starts_with("__"));
  });
}

}  // namespace

GraphReader::GraphReader(onnx_io::FileGraph file, GraphReader* outer)
    : outer_(outer),
      name_bytes_(outer ? outer->name_bytes_ : std::make_shared<limits::Budget>(limits::kNameBytes, "bytes of names")),
      partial_(outer ? &outer->partial_ : nullptr),
      unread_initializers_(take_constants(file)) {
  drop_unread_masks(file);
  for (const onnx_io::FileValue& value : file.declared) declarations_[value.name] = value;
  for (const onnx_io::FileValue& value : file.outputs) declarations_[value.name] = value;
  add_inputs(file);

  const std::vector<size_t> order = onnx_io::data_flow_order(file);
  if (const auto early = std::ranges::adjacent_find(order, std::greater<>()); early != order.end()) {
    findings_.push_back(
        {.severity = Severity::warning,
         .code = "unsorted-nodes",
         .message = fmt::format("node '{}' comes after a node that reads it", file.nodes[*early].label()),
         .help = "ONNX Runtime sorts the nodes by itself, but ONNX's checker and other runtimes refuse this"});
  }
  for (const size_t index : order) add_node(std::move(file.nodes[index]));
  add_outputs(file);
}

void GraphReader::add_inputs(const onnx_io::FileGraph& file) {
  for (const onnx_io::FileValue& input : file.inputs) {
    if (unread_initializers_.contains(input.name)) continue;  // old files list their weights here too
    Node node = Node::variable(input.name);
    node.declared_shape = input.shape;
    node.declared_dtype = input.dtype;
    // As a variable without a dtype, it would be taken for float32.
    const bool is_opaque = !input.dtype && !outer_;
    if (is_opaque && input.foreign_type.empty())
      partial_.report("dtype", "this input has no type", "export the model again");
    const TensorRef tensor =
        is_opaque ? add_opaque(input.name, "Input", fmt::format("{} of the type {}", input.name, input.foreign_type))
                  : partial_.add(std::move(node));
    define(input.name, tensor);
    blame_reports(tensor.node);
  }
}

void GraphReader::add_outputs(const onnx_io::FileGraph& file) {
  for (const onnx_io::FileValue& output : file.outputs) {
    const bool is_own = !captured_names_.contains(output.name) &&
                        (tensors_.contains(output.name) || unread_initializers_.contains(output.name));
    std::optional<TensorRef> head = look_up(output.name);
    if (head && !is_own) {
      partial_.report("dangling-output", "a subgraph cannot give a tensor of the outer graph as its output",
                      "put an Identity node between the two");
    }
    if (head) {
      blame_reports(head->node);
    } else {
      head = stand_in_for(output.name);
      for (Finding& finding : partial_.take_reports()) {
        finding.code = "dangling-output";
        finding.message = fmt::format("the graph has the output '{}', which nothing makes", output.name);
        finding.nodes.clear();
        finding.node_ids.clear();
        partial_.graph().blame(findings_.emplace_back(std::move(finding)), head->node);
      }
    }
    partial_.graph().heads.push_back(*head);
  }
}

TensorRef GraphReader::add_opaque(const std::string& name, std::string_view op, std::string record) {
  if (op != onnx_ops::kMissingOp && !partial_.has_reports()) {
    findings_.push_back({.severity = Severity::warning,
                         .code = "unknown-type",
                         .message = fmt::format(
                             "mxviz cannot read the type or data of '{}', so what follows from it is unknown", name)});
  }
  Node node{.name = name, .op = std::string(op), .outputs = {{.name = name}}};
  onnx_io::keep_record(node, std::move(record));
  return partial_.add(std::move(node));
}

TensorRef GraphReader::add_constant(StoredTensor stored) {
  onnx_io::FileTensor& tensor = stored.tensor;
  for (Finding& fault : tensor.faults) partial_.report(std::move(fault));
  if (!tensor.value) return add_opaque(tensor.name, "Constant", std::move(tensor.digest));
  Node node = Node::variable(tensor.name);
  node.value = std::move(tensor.value);
  if (stored.is_overridable) onnx_ops::mark_overridable(node);
  return partial_.add(std::move(node));
}

std::optional<TensorRef> GraphReader::look_up(const std::string& name) {
  if (const auto known = tensors_.find(name); known != tensors_.end()) return known->second;
  if (auto initializer = unread_initializers_.extract(name)) {
    return tensors_[name] = add_constant(std::move(initializer.mapped()));
  }
  const std::optional<TensorRef> outside = outer_ ? outer_->look_up(name) : std::nullopt;
  if (!outside) return std::nullopt;
  captures_.push_back(*outside);
  captured_names_.insert(name);
  const TensorRef inside = partial_.add(Node::variable(name));
  partial_.assume(inside, outer_->partial_.facts(*outside));
  return tensors_[name] = inside;
}

TensorRef GraphReader::stand_in_for(const std::string& name) {
  Finding& finding = partial_.report("dangling-input", fmt::format("it reads '{}', which nothing makes", name),
                                     "export the model again");
  const auto likely = likely_producers_.find(name);
  if (likely == likely_producers_.end()) return add_opaque(name, onnx_ops::kMissingOp, name);

  const Node& producer = partial_.graph()[likely->second];
  std::string makes =
      fmt::format("node '{}' ({}) makes '{}'", producer.name, producer.op, producer.outputs.front().name);
  if (producer.outputs.size() > 1) {
    makes += fmt::format(" {} '{}', and the exporter dropped the index", producer.outputs.size() == 2 ? "and" : "to",
                         producer.outputs.back().name);
    finding.help =
        fmt::format("MXNet's exporter does this from 1.5 to 1.8; use '{}', or name the output that was meant",
                    mention(option::export_onnx));
  }
  name_bytes_->spend(makes.size());
  finding.message += ": " + makes;
  partial_.graph().blame(finding, likely->second);
  return {.node = likely->second};
}

void GraphReader::define(const std::string& name, TensorRef tensor) {
  if (name.empty()) return;
  if (tensors_.contains(name) || unread_initializers_.contains(name)) {
    partial_.report("duplicate-name",
                    fmt::format("an earlier tensor is also named '{}', and in ONNX a name is an edge", name),
                    fmt::format("give the nodes distinct names before exporting, or use '{}', which does",
                                mention(option::export_onnx)));
  }
  tensors_[name] = tensor;
}

// One wrong size makes all that follow differ from their declarations, so only the first is reported.
void GraphReader::check_declaration(const std::string& name, TensorRef tensor) {
  const auto declaration = declarations_.find(name);
  if (declaration == declarations_.end() || partial_.is_doubtful(tensor.node)) return;
  const onnx_io::FileValue& declared = declaration->second;
  const TensorFacts& facts = partial_.facts(tensor);
  const auto message = [&](std::string_view is, std::string_view said) {
    return fmt::format("it gives '{}' as {}, but the file declares {}", name, is, said);
  };
  if (facts.dtype && (declared.dtype ? declared.dtype != facts.dtype : !declared.foreign_type.empty())) {
    partial_.doubt(tensor.node);
    partial_.report("declared-dtype",
                    message(name_of(*facts.dtype), declared.dtype ? name_of(*declared.dtype) : "another type"),
                    "either this node or one before it is not what the exporter meant");
  } else if (contradicts(declared.shape, facts.shape) && !std::exchange(has_stale_shape_, true)) {
    partial_.report(
        {.severity = Severity::warning,
         .code = "declared-shape",
         .message = message(facts.shape.str(), declared.shape.str()),
         .help =
             "either the declaration is out of date, or this node or one before it is not what the exporter meant"});
  }
}

void GraphReader::blame_reports(NodeId id) {
  const Node& node = partial_.graph()[id];
  for (Finding& finding : partial_.take_reports()) {
    finding.message =
        fmt::format("node '{}' ({}): {}", node.name, node.is_variable() ? "tensor" : node.op, finding.message);
    finding.nodes.insert(finding.nodes.begin(), node.name);
    finding.node_ids.insert(finding.node_ids.begin(), id);
    findings_.push_back(std::move(finding));
  }
}

void GraphReader::report_unknown(const onnx_io::FileNode& file) {
  const bool is_reported_for_file = onnx_ops::is_known(file.op) && !onnx_io::has_known_rules(file.opset);
  if (is_reported_for_file || !unknown_ops_.insert(file.op).second) return;
  if (file.op == "Constant") {
    partial_.report("unknown-type", "mxviz cannot read its type or data, so what follows from it is unknown").severity =
        Severity::warning;
    return;
  }
  partial_
      .report("unknown-operator",
              fmt::format("mxviz does not know {}, so what follows from it is unknown",
                          onnx_ops::is_known(file.op) ? "this form of the operator" : "this operator"))
      .severity = Severity::warning;
}

std::vector<TensorRef> GraphReader::add_subgraphs(Node& node, std::vector<onnx_io::FileGraph> bodies) {
  std::vector<TensorRef> captures;
  for (onnx_io::FileGraph& body : bodies) {
    const std::string name = body.name;
    GraphReader reader(std::move(body), this);
    for (Finding& inner : reader.take_findings()) {
      name_bytes_->spend(name.size() + node.name.size() + node.op.size());
      partial_.report(inner.code, fmt::format("in its {}, {}", name, inner.message), inner.help).severity =
          inner.severity;
    }
    node.subgraphs.push_back({name, std::make_shared<const Graph>(reader.take_graph()), reader.captures_.size()});
    captures.insert(captures.end(), reader.captures_.begin(), reader.captures_.end());
  }
  return captures;
}

// Gives the node the dialect's form and its rule. Where that is impossible, it keeps the form of the file.
Upgrade GraphReader::understand(const onnx_io::FileNode& file, Node& node, int64_t opset,
                                const std::vector<TensorRef>& captures) {
  Node as_written = node;
  try {
    if (onnx_io::has_known_rules(opset)) {
      repair_dtypes(partial_, node, opset);
      repair_attributes(partial_, node);
    }
    const Upgrade upgraded = onnx_io::is_fully_read(file) ? upgrade(partial_, node, opset) : Upgrade::impossible;
    if (upgraded != Upgrade::impossible && has_form_in_dialect(node, opset)) {
      node.inputs.insert(node.inputs.end(), captures.begin(), captures.end());
      onnx_ops::resolve(node);
      return upgraded;
    }
    if (file.faults.empty()) report_unknown(file);
  } catch (const Fault& fault) {
    if (!partial_.has_reported("opset") && !partial_.has_reported("attribute")) partial_.report(fault.finding);
    as_written.family = node.family;
  }
  node = std::move(as_written);
  node.inputs.insert(node.inputs.end(), captures.begin(), captures.end());
  onnx_io::keep_record(node, onnx_io::record_of(file));
  return Upgrade::impossible;
}

void GraphReader::add_node(onnx_io::FileNode file) {
  name_bytes_->spend((file.label().size() + file.op.size()) * (file.inputs.size() + file.outputs.size()));
  drop_trailing_blanks(file.outputs);
  const int64_t opset = onnx_io::has_known_rules(file.opset) ? fit_opset(partial_, file) : file.opset;
  drop_trailing_blanks(file.inputs);
  Node node = unwired_node(file);
  std::vector<size_t> dangling;
  for (const std::string& name : file.inputs) {
    const std::optional<TensorRef> input = name.empty() ? TensorRef{} : look_up(name);
    if (!input) dangling.push_back(node.inputs.size());
    node.inputs.push_back(input ? *input : stand_in_for(name));
  }
  const TensorRef first_input = node.inputs.empty() ? TensorRef{} : node.inputs.front();
  const std::vector<TensorRef> captures = add_subgraphs(node, std::move(file.graphs));

  const Upgrade upgraded = understand(file, node, opset, captures);
  for (const size_t input : dangling) {
    if (input < node.inputs.size()) onnx_ops::mark_dangling(node, input, file.inputs[input]);
  }

  const Output result = node.outputs.front();
  if (upgraded == Upgrade::flattened) node.outputs.front() = {.name = result.name + ":flat", .hidden = true};
  const NodeId id = partial_.add(std::move(node)).node;
  NodeId last = id;
  if (upgraded == Upgrade::flattened) {
    const Node& owner = partial_.graph()[id];
    last = partial_.helper(owner, "Reshape", {{.node = id}, partial_.helper(owner, "Shape", {first_input})}).node;
    partial_.graph().edit(last).outputs.front() = result;
  }
  name_outputs(file, id, last);
}

void GraphReader::name_outputs(const onnx_io::FileNode& file, NodeId id, NodeId last) {
  for (uint32_t index = 0; index < std::min(file.outputs.size(), partial_.graph()[last].outputs.size()); ++index) {
    define(file.outputs[index], {last, index});
    check_declaration(file.outputs[index], {last, index});
  }
  for (const Finding& fault : file.faults) {
    if (!partial_.has_reported(fault.code)) partial_.report(fault);
  }
  blame_reports(id);
  likely_producers_[file.label()] = last;
  if (file.outputs.size() > 1) likely_producers_[without_output_suffix(file.outputs.front())] = last;
}

}  // namespace mxviz::onnx_import
