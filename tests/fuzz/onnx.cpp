// Two ONNX files with <<>> between them, through reading, inference and a diff. One file is compared with itself.
#include "analysis/diff/diff.h"
#include "analysis/onnx_import/read.h"
#include "target.h"

namespace mxviz::fuzz {
namespace {

Analysis analysed(const std::string& file) {
  onnx_import::OnnxModel model = onnx_import::read_onnx(io::Input::of("fuzzed", file));
  Analysis analysis = analyse(std::move(model.graph));
  append(analysis.findings, std::move(model.findings));
  return analysis;
}

}  // namespace

void run(const std::string& input) {
  constexpr std::string_view kSeparator = "<<>>";
  const size_t end = input.find(kSeparator);
  const Analysis first = analysed(input.substr(0, end));
  diff::compare(first, end == std::string::npos ? first : analysed(input.substr(end + kSeparator.size())));
}

}  // namespace mxviz::fuzz
