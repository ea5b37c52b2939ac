#include "onnx_io/export.h"

#include <algorithm>
#include <filesystem>

#include "diag/usage.h"
#include "io/output.h"
#include "lower/lower.h"
#include "onnx_io/compose.h"
#include "onnx_io/detours.h"
#include "onnx_io/downgrade.h"
#include "onnx_io/encode.h"
#include "onnx_io/export_findings.h"

namespace mxviz::onnx_io {
namespace {

Analysis lower_for(const Analysis& model, int64_t opset, Findings& findings) {
  Analysis lowered = lower(model);
  append(findings, std::move(lowered.findings));
  const auto take = [&](std::optional<Analysis> rewritten) {
    if (!rewritten) return false;
    lowered = std::move(*rewritten);
    if (!has_errors(findings)) append(findings, std::move(lowered.findings));
    return true;
  };
  take(with_detours(lowered));
  // A replacement may itself hold operators that the opset lacks, as for narrow integers.
  if (take(downgrade(lowered, opset))) take(downgrade(lowered, opset));
  return lowered;
}

size_t write_files(const Encoded& encoded, const std::string& path, const std::string& data_path,
                   const ExportOptions& options) {
  constexpr size_t kStep = size_t{32} << 20;
  size_t total = 0;
  for (const Pieces* pieces : {&encoded.model, &encoded.data}) {
    for (const Piece& piece : *pieces) total += piece.size();
  }
  constexpr size_t kLargePiece = size_t{1} << 20;
  size_t written = 0;
  const auto write = [&](io::OutputFile& file, const Pieces& pieces) {
    for (const Piece& piece : pieces) {
      file.write(piece.head);
      written += piece.head.size();
      if (!piece.weights) continue;
      const Array weights = piece.weights->transient();
      for (auto rest = weights.bytes(); !rest.empty();) {
        const size_t step = std::min(rest.size(), kStep);
        file.write(rest.first(step));
        rest = rest.subspan(step);
        written += step;
        if (options.progress) options.progress(written, total);
      }
      if (piece.size() >= kLargePiece) options.weights_file.release_pages();
    }
  };

  io::OutputFile model(path);
  write(model, encoded.model);
  if (!encoded.data.empty()) {
    io::OutputFile data(data_path);
    write(data, encoded.data);
    data.commit();
  }
  model.commit();
  return total;
}

std::vector<NodeId> asked_variables(const Analysis& lowered) {
  std::vector<NodeId> variables;
  for (const NodeId id : lowered.graph.free_variables()) {
    const std::vector<NodeId>& origins = lowered.graph[id].origins;
    if (!origins.empty()) variables.push_back(origins.front());
  }
  std::ranges::sort(variables);
  return variables;
}

bool has_warnings(const Findings& findings) {
  return std::ranges::count(findings, Severity::warning, &Finding::severity) > 0;
}

}  // namespace

void require_written_opset(int64_t opset) {
  if (opset >= kOldestWrittenOpset && opset <= kDialectOpset) return;
  refuse_usage(fmt::format("--opset takes {} to {}, not {}", kOldestWrittenOpset, kDialectOpset, opset),
               "runtimes read every opset older than their own");
}

ExportResult export_model(const Analysis& model, const std::string& path, const ExportOptions& options) {
  require_written_opset(options.opset);
  ExportResult result;
  Findings& findings = result.findings;
  const Analysis lowered = lower_for(model, options.opset, findings);
  Composition composition = compose(lowered, options.opset);
  Findings ends = has_errors(findings) ? Findings() : undeclarable_ends(model, lowered);
  append(findings, blockers_of(model, lowered, composition.obstacles));
  suggest_heads(findings, model.graph);
  append(findings, std::move(ends));
  if (options.judge_inputs) append(findings, options.judge_inputs(asked_variables(lowered)));
  if (has_errors(findings)) {
    std::erase_if(findings,
                  [](const Finding& finding) { return finding.severity != Severity::error; });  // caveats of no file
    return result;
  }

  append(findings, restricted_sizes(model));
  append(findings, renamed_tensors(model, composition.renames));
  if (options.strict && (has_warnings(findings) || has_warnings(model.findings))) return result;

  composition.document.graph.name = options.graph_name.empty() ? ExportOptions().graph_name : options.graph_name;
  const std::filesystem::path data_path = path + ".data";
  Encoded encoded;
  try {
    encoded = encode(composition.document, data_path.filename(), options.external_data);
  } catch (Fault& fault) {
    findings.push_back(std::move(fault.finding));
    return result;
  }
  if (!encoded.data.empty()) {
    if (path == "-" || std::filesystem::is_other(path)) {
      refuse_usage("the weights need a file of their own beside the export", "name a regular file with -o");
    }
    result.data_path = data_path;
  }
  result.bytes = write_files(encoded, path, result.data_path, options);
  result.is_written = true;
  for (const FileValue& input : composition.document.graph.inputs) result.inputs.push_back(input.name);
  for (const FileValue& output : composition.document.graph.outputs) result.outputs.push_back(output.name);
  return result;
}

}  // namespace mxviz::onnx_io
