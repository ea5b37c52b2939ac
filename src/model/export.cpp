#include "model/export.h"

#include <fmt/format.h>

#include "diag/usage.h"

namespace mxviz::model {

onnx_io::ExportResult export_onnx(const Model& model, const std::string& path, onnx_io::ExportOptions options) {
  if (model.is_onnx()) {
    refuse_usage(fmt::format("'{}' is an ONNX file already", model.source.name), "export takes an MXNet symbol file");
  }
  const Findings& own = model.analysis.findings;
  if (has_errors(own)) return {.findings = own};
  options.graph_name = model.stem;
  options.weights_file = model.weights_file;
  onnx_io::ExportResult result = onnx_io::export_model(model.analysis, path, options);
  model.locate(result.findings);
  result.findings.insert(result.findings.begin(), own.begin(), own.end());
  return result;
}

}  // namespace mxviz::model
