#include "mxviz/export.h"

#include <optional>
#include <utility>

#include "analysis/onnx_export/model_export.h"
#include "api/bridge.h"

namespace mxviz::api {
namespace {

static_assert(kOldestOpset == onnx_io::kOldestWrittenOpset && kNewestOpset == onnx_io::kDialectOpset);

// Without a path, to memory.
Export export_to(const std::optional<std::string>& path, const model::Model& model, const OnnxOptions& options) {
  onnx_export::ExportResult result = guarded([&] {
    return onnx_export::export_onnx(model, path.value_or(""),
                                    {.opset = options.opset,
                                     .external_data = options.external_data,
                                     .progress = options.progress,
                                     .to_memory = !path,
                                     .strict = options.strict});
  });
  return {.is_written = result.is_written,
          .opset = options.opset,
          .path = result.is_written ? path.value_or("") : "",
          .data_path = std::move(result.data_path),
          .bytes = std::move(result.content),
          .size = result.bytes,
          .inputs = std::move(result.inputs),
          .outputs = std::move(result.outputs),
          .diagnostics = to_diagnostics(result.findings)};
}

Json null_if_empty(const std::string& path) { return path.empty() ? Json() : Json(path); }

}  // namespace
}  // namespace mxviz::api

namespace mxviz::inline v1 {

void require_opset(std::int64_t opset) {
  api::guarded([&] { onnx_export::require_written_opset(opset); });
}

Export Model::try_export(const std::string& path, const OnnxOptions& options) const {
  return api::export_to(path, *state_, options);
}

Export Model::try_export_to_memory(const OnnxOptions& options) const {
  return api::export_to(std::nullopt, *state_, options);
}

std::vector<Diagnostic> Model::export_onnx(const std::string& path, const OnnxOptions& options) const {
  Export result = try_export(path, options);
  if (!result.is_written) throw Error(std::move(result.diagnostics));
  return std::move(result.diagnostics);
}

std::string to_json(const Export& result) {
  return api::json_document({{"path", api::null_if_empty(result.path)},
                             {"data_path", api::null_if_empty(result.data_path)},
                             {"opset", result.opset},
                             {"bytes", result.size},
                             {"inputs", result.inputs},
                             {"outputs", result.outputs}},
                            api::to_findings(result.diagnostics));
}

}  // namespace mxviz::inline v1
