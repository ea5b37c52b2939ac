#include "formats/onnx_io/read.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/onnx_io/decode.h"
#include "formats/onnx_io/functions.h"
#include "formats/onnx_io/graph_reader.h"
#include "formats/onnx_io/versions.h"

namespace mxviz::onnx_io {
namespace {

Findings check_stamp(const Document& document) {
  const auto is_standard = [](const FileNode& node) { return node.op.find('.') == std::string::npos; };
  if (!document.has_stamps) {
    return {{.code = "opset",
             .message = fmt::format("the file names no opset, so it is read as opset {}", kDialectOpset),
             .help = "export the model again"}};
  }
  const auto odd = std::ranges::find_if(document.graph.nodes, [&](const FileNode& node) {
    return is_standard(node) && (node.opset < kOldestReadOpset || node.opset > kNewestKnownOpset);
  });
  if (odd == document.graph.nodes.end()) return {};
  const std::string stamp =
      odd->opset == 0 ? "names no opset for ONNX's own operators" : fmt::format("is of opset {}", odd->opset);
  return {{.severity = Severity::warning,
           .code = "unknown-opset",
           .message = fmt::format("the file {}, and mxviz knows opsets {} to {}: operators that may differ there are "
                                  "unknown",
                                  stamp, kOldestReadOpset, kNewestKnownOpset),
           .help = "export the model again for one of those opsets"}};
}

}  // namespace

OnnxModel read_onnx(const io::Input& input) {
  Document document = decode(input);
  inline_functions(document);
  Findings findings = check_stamp(document);
  GraphReader reader(std::move(document.graph));
  append(findings, reader.take_findings());
  return {.graph = reader.take_graph(),
          .findings = std::move(findings),
          .opset = document.opset,
          .producer = std::move(document.producer)};
}

}  // namespace mxviz::onnx_io
