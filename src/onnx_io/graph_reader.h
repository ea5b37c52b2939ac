#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "diag/limits.h"
#include "onnx_io/document.h"
#include "onnx_io/partial_graph.h"

namespace mxviz::onnx_io {

// Reads one graph or subgraph: turns names into edges, and has each node checked and upgraded.
class GraphReader {
 public:
  GraphReader(FileGraph file, int64_t opset, GraphReader* outer = nullptr);

  Graph take_graph() { return std::move(draft_.graph()); }
  Findings take_findings() { return std::move(findings_); }

 private:
  void add_inputs(const FileGraph& file);
  void add_outputs(const FileGraph& file);
  void add_node(FileNode file);
  std::vector<TensorRef> add_subgraphs(Node& node, std::vector<FileGraph> bodies);  // returns the captures
  TensorRef add_constant(const std::string& name, std::optional<Array> value);
  TensorRef add_opaque(const std::string& name, std::string_view op);
  void report_unknown(const Node& node);

  std::optional<TensorRef> look_up(const std::string& name);
  TensorRef stand_in_for(const std::string& name);
  void define(const std::string& name, TensorRef tensor);
  void name_outputs(const FileNode& file, NodeId id, NodeId last);  // `last` has the results of the node `id`
  void check_declaration(const std::string& name, TensorRef tensor);
  void blame_reports(NodeId id);

  int64_t opset_;
  GraphReader* outer_;
  std::shared_ptr<limits::Budget> name_bytes_;  // of the whole file
  PartialGraph draft_;
  Findings findings_;
  std::unordered_map<std::string, TensorRef> tensors_;
  std::unordered_map<std::string, std::optional<Array>> unread_initializers_;
  std::unordered_map<std::string, FileValue> declarations_;
  std::unordered_map<std::string, NodeId> likely_producers_;  // by what a reader might call them
  std::unordered_set<std::string> unknown_ops_;
  std::vector<TensorRef> captures_;  // in the outer graph
};

}  // namespace mxviz::onnx_io
