#include "onnx_io/read.h"

#include "onnx_io/decode.h"
#include "onnx_io/functions.h"
#include "onnx_io/graph_reader.h"
#include "onnx_io/versions.h"

namespace mxviz::onnx_io {
namespace {

int64_t opset_to_read(const Document& document, Findings& findings) {
  const int64_t stamp = document.opset;
  if (stamp < 1) {
    const auto is_standard = [](const FileNode& node) { return node.op.find('.') == std::string::npos; };
    if (std::ranges::any_of(document.graph.nodes, is_standard)) {
      findings.push_back({.code = "opset",
                          .message = fmt::format("the file names no opset, so it is read as opset {}", kDialectOpset),
                          .help = "export the model again"});
    }
    return kDialectOpset;
  }
  if (stamp < kOldestReadOpset || stamp > kNewestKnownOpset) {
    findings.push_back({.severity = Severity::warning,
                        .code = "unknown-opset",
                        .message = fmt::format("the file is of opset {}, and mxviz knows {} to {}: operators that "
                                               "differ there may be misread",
                                               stamp, kOldestReadOpset, kNewestKnownOpset)});
  }
  return std::min(stamp, kNewestKnownOpset);
}

}  // namespace

OnnxModel read_onnx(const io::Input& input) {
  Findings findings;
  Document document = decode(input, findings);
  inline_functions(document);
  const int64_t opset = opset_to_read(document, findings);
  GraphReader reader(std::move(document.graph), opset);
  append(findings, reader.take_findings());
  return {.graph = reader.take_graph(), .findings = std::move(findings), .opset = document.opset};
}

}  // namespace mxviz::onnx_io
