// An ONNX file through reading, inference and a diff with itself.
#include "diff/diff.h"
#include "onnx_io/read.h"
#include "target.h"

namespace mxviz::fuzz {

void run(const std::string& input) {
  onnx_io::OnnxModel model = onnx_io::read_onnx(io::Input::of("fuzzed", input));
  Analysis analysis = analyse(std::move(model.graph));
  append(analysis.findings, std::move(model.findings));
  diff::compare(analysis, analysis);
}

}  // namespace mxviz::fuzz
