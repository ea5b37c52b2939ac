#include "formats/onnx_io/functions.h"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/graph/unique_names.h"
#include "formats/onnx_io/limits.h"

namespace mxviz::onnx_io {
namespace {

// Roughly, and without its subgraphs' nodes.
size_t bytes_in(const FileNode& node) {
  size_t bytes = node.name.size() + node.op.size() + node.overload.size();
  for (const auto& [name, attribute] : node.unread_attributes) bytes += sizeof(attribute) + name.size();
  for (const Finding& fault : node.faults) bytes += sizeof(fault) + fault.message.size();
  for (const auto* names : {&node.inputs, &node.outputs}) {
    for (const std::string& name : *names) bytes += sizeof(std::string) + name.size();
  }
  for (const Attribute& attribute : node.attributes) {
    bytes += sizeof(Attribute) + attribute.name.size() +
             std::visit(
                 []<typename T>(const T& value) -> size_t {
                   if constexpr (requires { value.front(); }) return value.size() * sizeof(value.front());
                   return 0;
                 },
                 attribute.value);
  }
  return bytes;
}

using TakenNames = std::unordered_set<std::string>;

void collect_names(const FileGraph& graph, TakenNames& names) {
  for (const FileValue& input : graph.inputs) names.insert(input.name);
  for (const FileTensor& tensor : graph.initializers) names.insert(tensor.name);
  for (const FileNode& node : graph.nodes) {
    names.insert(node.outputs.begin(), node.outputs.end());
    for (const FileGraph& body : node.graphs) collect_names(body, names);
  }
}

std::optional<std::string> fault_of_call(const FileNode& call, const FileFunction& function) {
  if (function.is_defined_twice) return "the file defines this function twice";
  if (call.inputs.size() <= function.inputs.size() && call.outputs.size() <= function.outputs.size()) return {};
  return fmt::format("it has {} inputs and {} outputs, but the function has only {} and {}", call.inputs.size(),
                     call.outputs.size(), function.inputs.size(), function.outputs.size());
}

bool can_write_out(const FileNode& call, const FileFunction& function) {
  return function.is_fully_read && call.graphs.empty() && call.unread_attributes.empty() && call.unread.empty() &&
         call.faults.empty() && !fault_of_call(call, function);
}

// Makes a function's nodes those of one call.
class Call {
 public:
  Call(const FileNode& caller, const FileFunction& function, std::string prefix, const TakenNames& taken,
       limits::Budget& bytes)
      : caller_(caller), function_(function), prefix_(std::move(prefix)), taken_(taken), bytes_(bytes) {
    for (size_t index = 0; index < function.inputs.size(); ++index) {
      names_[function.inputs[index]] = index < caller.inputs.size() ? caller.inputs[index] : "";
    }
    for (size_t index = 0; index < std::min(function.outputs.size(), caller.outputs.size()); ++index) {
      if (!caller.outputs[index].empty()) names_.emplace(function.outputs[index], caller.outputs[index]);
    }
  }

  void bind(FileNode& node) const {
    bytes_.spend(prefix_.size() * (node.inputs.size() + node.outputs.size()));
    if (!node.name.empty()) node.name = prefix_ + node.name;
    for (std::string& name : node.inputs) rename(name);
    for (std::string& name : node.outputs) rename(name);
    for (const auto& [name, reference] : std::exchange(node.references, {})) {
      const Attribute* given = find(caller_.attributes, reference);
      if (!given) given = find(function_.defaults, reference);
      if (given) set(node.attributes, {name, given->value});
    }
    bytes_.spend(bytes_in(node));
    for (FileGraph& graph : node.graphs) {
      for (std::vector<FileValue>* values : {&graph.inputs, &graph.outputs, &graph.declared}) {
        for (FileValue& value : *values) rename(value.name);
      }
      for (FileTensor& tensor : graph.initializers) rename(tensor.name);
      for (FileNode& inner : graph.nodes) bind(inner);
    }
  }

 private:
  void rename(std::string& name) const {
    if (name.empty()) return;
    const auto outer = names_.find(name);
    if (outer != names_.end()) {
      name = outer->second;
      return;
    }
    name = prefix_ + name;
    for (; taken_.contains(name); name += '\'') bytes_.spend(name.size());
  }

  const FileNode& caller_;
  const FileFunction& function_;
  std::string prefix_;
  const TakenNames& taken_;  // by the graph outside the functions
  limits::Budget& bytes_;    // of what all calls have made
  std::unordered_map<std::string, std::string> names_;
};

class Inliner {
 public:
  explicit Inliner(const Document& document) : functions_(document.functions), digest_(document.digest_of_functions) {
    collect_names(document.graph, taken_);
  }

  // Counted before anything is copied, because a few small functions can multiply into billions of nodes.
  size_t count(const std::vector<FileNode>& nodes, size_t depth) {
    limits::enforce(depth, limits::kSubgraphDepth, "nested functions and subgraphs");
    size_t total = nodes.size();
    for (const FileNode& node : nodes) {
      for (const FileGraph& graph : node.graphs) total += count(graph.nodes, depth + 1);
      if (const FileFunction* function = called_by(node)) {
        if (!counts_.contains(function)) counts_.emplace(function, count(function->nodes, depth + 1));
        total += counts_[function];
      }
      limits::enforce(total, limits::kNodes, "nodes, once its functions are written out");
    }
    return total;
  }

  std::vector<FileNode> expand(std::vector<FileNode> nodes, size_t depth) {
    limits::enforce(depth, limits::kSubgraphDepth, "nested functions and subgraphs");
    std::vector<FileNode> result;
    for (FileNode& node : nodes) {
      if (const FileFunction* function = called_by(node)) {
        const Call call(node, *function, calls_.take(node.label()) + "/", taken_, bytes_);
        std::vector<FileNode> body = function->nodes;
        for (FileNode& inner : body) call.bind(inner);
        std::ranges::move(expand(std::move(body), depth + 1), std::back_inserter(result));
        continue;
      }
      if (const FileFunction* function = named_by(node)) keep_call(node, *function);
      for (FileGraph& graph : node.graphs) graph.nodes = expand(std::move(graph.nodes), depth + 1);
      result.push_back(std::move(node));
    }
    return result;
  }

 private:
  const FileFunction* named_by(const FileNode& node) const {
    const auto found = functions_.find({node.op, node.overload});
    return found == functions_.end() ? nullptr : &found->second;
  }

  const FileFunction* called_by(const FileNode& node) const {
    const FileFunction* function = named_by(node);
    return function && can_write_out(node, *function) ? function : nullptr;
  }

  void keep_call(FileNode& call, const FileFunction& function) const {
    call.unread.push_back("one of the functions " + digest_);
    if (std::optional<std::string> fault = fault_of_call(call, function)) {
      call.faults.push_back({.code = "wiring", .message = std::move(*fault), .help = "export the model again"});
    }
  }

  const std::map<FunctionName, FileFunction>& functions_;
  const std::string& digest_;
  TakenNames taken_;
  std::unordered_map<const FileFunction*, size_t> counts_;
  UniqueNames calls_;
  limits::Budget bytes_{limits::kOnnxStructureBytes, "bytes, once its functions are written out"};
};

}  // namespace

void inline_functions(Document& document) {
  if (document.functions.empty()) return;
  Inliner inliner(document);
  inliner.count(document.graph.nodes, 0);
  document.graph.nodes = inliner.expand(std::move(document.graph.nodes), 0);
}

}  // namespace mxviz::onnx_io
