#include "model/model.h"

#include <numeric>
#include <utility>

#include "diag/locate.h"
#include "model/givens.h"
#include "model/names.h"
#include "model/onnx_file.h"
#include "mxnet/symbol.h"

namespace mxviz::model {
namespace {

std::vector<NodeId> all_nodes(const Graph& graph) {
  std::vector<NodeId> ids(graph.size());
  std::iota(ids.begin(), ids.end(), NodeId{0});
  return ids;
}

Model load_from(const Request& request, const io::Input& source) {
  Findings findings;
  Graph whole;
  if (source.text.starts_with('\x08')) {
    whole = read_onnx_file(source, findings);
  } else {
    mxnet::Symbol symbol = mxnet::read_symbol(source.text, source.name);
    whole = std::move(symbol.graph);
    findings = std::move(symbol.findings);
  }
  std::vector<TensorRef> heads;
  for (const std::string& name : request.heads) heads.push_back(find_tensor(whole, {.flag = "--head", .word = name}));
  std::vector<NodeId> kept = heads.empty() ? all_nodes(whole) : std::vector<NodeId>();
  Graph graph = heads.empty() ? whole : whole.cut(heads, &kept);
  const Givens givens = read_givens(request, whole, graph, kept);
  Model model{.analysis = analyse(std::move(graph), givens), .source = source, .stem = source.path.stem()};
  append(findings, std::move(model.analysis.findings));
  append(findings, missing_shapes(model.analysis, givens));
  model.locate(findings);
  model.analysis.findings = std::move(findings);
  return model;
}

}  // namespace

void Model::locate(Findings& findings) const {
  if (!is_onnx()) mxviz::locate(findings, source.text, source.name);
}

Model load(const Request& request) {
  const io::Input source = io::open_input(request.path);
  try {
    return load_from(request, source);
  } catch (Failure& failure) {
    if (failure.kind == Failure::Kind::model) locate(failure.findings, source.text, source.name);
    throw;
  }
}

}  // namespace mxviz::model
