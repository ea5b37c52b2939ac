#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analysis/onnx_import/constants.h"
#include "analysis/onnx_import/partial_graph.h"
#include "analysis/onnx_import/upgrade.h"
#include "base/diag/limits.h"
#include "formats/onnx_io/document.h"

namespace mxviz::onnx_import {

// Reads one graph or subgraph: turns names into edges, and has each node checked and upgraded.
class GraphReader {
 public:
  explicit GraphReader(onnx_io::FileGraph file, GraphReader* outer = nullptr);

  Graph take_graph() { return std::move(partial_.graph()); }
  Findings take_findings() { return std::move(findings_); }

 private:
  void add_inputs(const onnx_io::FileGraph& file);
  void add_outputs(const onnx_io::FileGraph& file);
  void add_node(onnx_io::FileNode file);
  std::vector<TensorRef> add_subgraphs(Node& node, std::vector<onnx_io::FileGraph> bodies);  // returns the captures
  Upgrade understand(const onnx_io::FileNode& file, Node& node, int64_t opset, const std::vector<TensorRef>& captures);
  TensorRef add_constant(StoredTensor stored);
  TensorRef add_opaque(const std::string& name, std::string_view op, std::string record);
  void report_unknown(const onnx_io::FileNode& file);

  std::optional<TensorRef> look_up(const std::string& name);
  TensorRef stand_in_for(const std::string& name);
  void define(const std::string& name, TensorRef tensor);
  void name_outputs(const onnx_io::FileNode& file, NodeId id, NodeId last);  // `last` has the results of the node `id`
  void check_declaration(const std::string& name, TensorRef tensor);
  void blame_reports(NodeId id);

  GraphReader* outer_;
  std::shared_ptr<limits::Budget> name_bytes_;  // of the whole file
  PartialGraph partial_;
  Findings findings_;
  std::unordered_map<std::string, TensorRef> tensors_;
  std::unordered_map<std::string, StoredTensor> unread_initializers_;
  std::unordered_map<std::string, onnx_io::FileValue> declarations_;
  std::unordered_map<std::string, NodeId> likely_producers_;  // by what a reader might call them
  std::unordered_set<std::string> unknown_ops_;
  bool has_stale_shape_ = false;
  std::vector<TensorRef> captures_;  // in the outer graph
  std::unordered_set<std::string> captured_names_;
};

}  // namespace mxviz::onnx_import
