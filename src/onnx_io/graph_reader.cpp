#include "onnx_io/graph_reader.h"

#include <algorithm>

#include "onnx_io/order.h"
#include "onnx_io/repair.h"
#include "onnx_io/upgrade.h"
#include "onnx_ops/access.h"
#include "onnx_ops/registry.h"

namespace mxviz::onnx_io {
namespace {

std::optional<Array> constant_value(const FileNode& node) {
  if (node.attributes.size() != 1) return std::nullopt;
  const AttributeValue& value = node.attributes.front().value;
  if (const auto* array = std::get_if<Array>(&value)) return *array;
  if (const auto* whole = std::get_if<int64_t>(&value)) return Array::of_integers(DType::int64, {}, {whole, 1});
  if (const auto* number = std::get_if<double>(&value)) return Array::of_numbers(DType::float32, {}, {number, 1});
  if (const auto* list = std::get_if<Ints>(&value)) return Array::of_integers(DType::int64, {std::ssize(*list)}, *list);
  if (const auto* list = std::get_if<std::vector<double>>(&value)) {
    return Array::of_numbers(DType::float32, {std::ssize(*list)}, *list);
  }
  return std::nullopt;
}

// "split" for "split_output3".
std::string without_output_suffix(std::string name) {
  constexpr std::string_view kSuffix = "_output";
  name.erase(name.find_last_not_of("0123456789") + 1);
  if (name.ends_with(kSuffix)) name.resize(name.size() - kSuffix.size());
  return name;
}

Node unwired_node(const FileNode& file) {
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

// Names that a file declares say nothing of sizes.
Shape numbers_only(Shape shape) {
  for (int64_t axis = 0; shape.has_rank() && axis < shape.rank(); ++axis) {
    if (!shape[axis].is_number()) shape[axis] = {};
  }
  return shape;
}

}  // namespace

GraphReader::GraphReader(FileGraph file, int64_t opset, GraphReader* outer)
    : opset_(opset),
      outer_(outer),
      name_bytes_(outer ? outer->name_bytes_ : std::make_shared<limits::Budget>(limits::kNameBytes, "bytes of names")),
      draft_(outer ? &outer->draft_ : nullptr) {
  for (const FileTensor& tensor : file.initializers) unread_initializers_[tensor.name] = tensor.value;
  for (const FileValue& value : file.declared) declarations_[value.name] = value;
  for (const FileValue& value : file.outputs) declarations_[value.name] = value;
  add_inputs(file);

  const std::vector<size_t> order = data_flow_order(file);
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

void GraphReader::add_inputs(const FileGraph& file) {
  for (const FileValue& input : file.inputs) {
    if (unread_initializers_.contains(input.name)) continue;  // old files list their weights here too
    Node node = Node::variable(input.name);
    node.declared_shape = input.shape;
    node.declared_dtype = input.dtype;
    // As a variable without a dtype, it would be taken for float32.
    const TensorRef tensor =
        input.is_foreign && !outer_ ? add_opaque(input.name, "Input") : draft_.add(std::move(node));
    define(input.name, tensor);
    blame_reports(tensor.node);
  }
}

void GraphReader::add_outputs(const FileGraph& file) {
  for (const FileValue& output : file.outputs) {
    std::optional<TensorRef> head = look_up(output.name);
    if (!head) {
      head = stand_in_for(output.name);
      for (Finding& finding : draft_.take_reports()) {
        finding.code = "dangling-output";
        finding.message = fmt::format("the graph has the output '{}', which nothing makes", output.name);
        finding.nodes.clear();
        finding.node_ids.clear();
        draft_.graph().blame(findings_.emplace_back(std::move(finding)), head->node);
      }
    }
    draft_.graph().heads.push_back(*head);
  }
}

TensorRef GraphReader::add_opaque(const std::string& name, std::string_view op) {
  if (op != onnx_ops::kMissingOp) {
    findings_.push_back({.severity = Severity::warning,
                         .code = "unknown-type",
                         .message = fmt::format(
                             "mxviz cannot read the type or data of '{}', so what follows from it is unknown", name)});
  }
  return draft_.add({.name = name, .op = std::string(op), .outputs = {{.name = name}}});
}

TensorRef GraphReader::add_constant(const std::string& name, std::optional<Array> value) {
  if (!value) return add_opaque(name, "Constant");
  Node node = Node::variable(name);
  node.value = std::move(value);
  return draft_.add(std::move(node));
}

std::optional<TensorRef> GraphReader::look_up(const std::string& name) {
  if (const auto known = tensors_.find(name); known != tensors_.end()) return known->second;
  if (auto initializer = unread_initializers_.extract(name)) {
    return tensors_[name] = add_constant(name, std::move(initializer.mapped()));
  }
  const std::optional<TensorRef> outside = outer_ ? outer_->look_up(name) : std::nullopt;
  if (!outside) return std::nullopt;
  captures_.push_back(*outside);
  const TensorRef inside = draft_.add(Node::variable(name));
  draft_.assume(inside, outer_->draft_.facts(*outside));
  return tensors_[name] = inside;
}

TensorRef GraphReader::stand_in_for(const std::string& name) {
  Finding& finding = draft_.report("dangling-input", fmt::format("it reads '{}', which nothing makes", name),
                                   "export the model again");
  const auto likely = likely_producers_.find(name);
  if (likely == likely_producers_.end()) return add_opaque(name, onnx_ops::kMissingOp);

  const Node& producer = draft_.graph()[likely->second];
  std::string makes =
      fmt::format("node '{}' ({}) makes '{}'", producer.name, producer.op, producer.outputs.front().name);
  if (producer.outputs.size() > 1) {
    makes += fmt::format(" {} '{}', and the exporter dropped the index", producer.outputs.size() == 2 ? "and" : "to",
                         producer.outputs.back().name);
    finding.help = "MXNet's exporter does this from 1.5 to 1.8; use 'mxviz export', or name the output that was meant";
  }
  name_bytes_->spend(makes.size());
  finding.message += ": " + makes;
  draft_.graph().blame(finding, likely->second);
  return {.node = likely->second};
}

void GraphReader::define(const std::string& name, TensorRef tensor) {
  if (name.empty()) return;
  if (tensors_.contains(name) || unread_initializers_.contains(name)) {
    draft_.report("duplicate-name",
                  fmt::format("an earlier tensor is also named '{}', and in ONNX a name is an edge", name),
                  "give the nodes distinct names before exporting, or use 'mxviz export', which does");
  }
  tensors_[name] = tensor;
}

// One wrong size makes all that follow differ from their declarations, so only the first is reported.
void GraphReader::check_declaration(const std::string& name, TensorRef tensor) {
  const auto declaration = declarations_.find(name);
  if (declaration == declarations_.end() || draft_.is_doubtful(tensor.node)) return;
  const FileValue& declared = declaration->second;
  const TensorFacts& facts = draft_.facts(tensor);
  const auto report = [&](std::string code, std::string_view is, std::string_view said) {
    draft_.doubt(tensor.node);
    draft_.report(std::move(code), fmt::format("it gives '{}' as {}, but the file declares {}", name, is, said),
                  "either this node or one before it is not what the exporter meant");
  };
  if (declared.dtype && facts.dtype && declared.dtype != facts.dtype) {
    report("declared-dtype", name_of(*facts.dtype), name_of(*declared.dtype));
  } else if (surely_different(numbers_only(declared.shape), facts.shape)) {
    report("declared-shape", facts.shape.str(), declared.shape.str());
  }
}

void GraphReader::blame_reports(NodeId id) {
  const Node& node = draft_.graph()[id];
  for (Finding& finding : draft_.take_reports()) {
    finding.message =
        fmt::format("node '{}' ({}): {}", node.name, node.is_variable() ? "tensor" : node.op, finding.message);
    finding.nodes.insert(finding.nodes.begin(), node.name);
    finding.node_ids.insert(finding.node_ids.begin(), id);
    findings_.push_back(std::move(finding));
  }
}

void GraphReader::report_unknown(const Node& node) {
  if (!unknown_ops_.insert(node.op).second) return;
  draft_
      .report("unknown-operator",
              fmt::format("mxviz does not know {}, so what follows from it is unknown",
                          onnx_ops::is_known(node.op) ? "this form of the operator" : "this operator"))
      .severity = Severity::warning;
}

std::vector<TensorRef> GraphReader::add_subgraphs(Node& node, std::vector<FileGraph> bodies) {
  std::vector<TensorRef> captures;
  for (FileGraph& body : bodies) {
    const std::string name = body.name;
    GraphReader reader(std::move(body), opset_, this);
    for (Finding& inner : reader.take_findings()) {
      name_bytes_->spend(name.size() + node.name.size() + node.op.size());
      draft_.report(inner.code, fmt::format("in its {}, {}", name, inner.message), inner.help).severity =
          inner.severity;
    }
    node.subgraphs.push_back({name, std::make_shared<const Graph>(reader.take_graph()), reader.captures_.size()});
    captures.insert(captures.end(), reader.captures_.begin(), reader.captures_.end());
  }
  return captures;
}

void GraphReader::add_node(FileNode file) {
  name_bytes_->spend((file.label().size() + file.op.size()) * (file.inputs.size() + file.outputs.size()));
  drop_trailing_blanks(file.outputs);
  if (file.op == "Constant" && file.outputs.size() == 1) {
    const TensorRef constant = add_constant(file.outputs.front(), constant_value(file));
    define(file.outputs.front(), constant);
    blame_reports(constant.node);
    return;
  }

  const int64_t opset = file.has_foreign_attribute ? opset_ : fit_opset(draft_, file, opset_);
  const bool misfits = draft_.has_reports();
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

  Upgrade upgraded = Upgrade::impossible;
  const auto attempt = [&](const auto& step) {
    try {
      step();
      return true;
    } catch (const Fault& fault) {
      if (!misfits) draft_.report(fault.finding.code, fault.finding.message, fault.finding.help);
      return false;
    }
  };
  const bool is_sound = attempt([&] {
    repair_dtypes(draft_, node, opset);
    repair_attributes(draft_, node);
    if (!file.has_foreign_attribute) upgraded = upgrade(draft_, node, opset);
  });
  node.inputs.insert(node.inputs.end(), captures.begin(), captures.end());
  if (upgraded != Upgrade::impossible && onnx_ops::is_known(node.op)) {
    attempt([&] { onnx_ops::resolve(node); });
  } else if (is_sound) {
    report_unknown(node);
  }
  for (const size_t input : dangling) {
    if (input < node.inputs.size()) onnx_ops::mark_dangling(node, input, file.inputs[input]);
  }

  const Output result = node.outputs.front();
  if (upgraded == Upgrade::flattened) node.outputs.front() = {.name = result.name + ":flat", .hidden = true};
  const NodeId id = draft_.add(std::move(node)).node;
  NodeId last = id;
  if (upgraded == Upgrade::flattened) {
    const Node& owner = draft_.graph()[id];
    last = draft_.helper(owner, "Reshape", {{.node = id}, draft_.helper(owner, "Shape", {first_input})}).node;
    draft_.graph().edit(last).outputs.front() = result;
  }
  name_outputs(file, id, last);
}

void GraphReader::name_outputs(const FileNode& file, NodeId id, NodeId last) {
  for (uint32_t index = 0; index < std::min(file.outputs.size(), draft_.graph()[last].outputs.size()); ++index) {
    define(file.outputs[index], {last, index});
    check_declaration(file.outputs[index], {last, index});
  }
  blame_reports(id);
  likely_producers_[file.label()] = last;
  if (file.outputs.size() > 1) likely_producers_[without_output_suffix(file.outputs.front())] = last;
}

}  // namespace mxviz::onnx_io
