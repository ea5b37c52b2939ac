#include "model/onnx_file.h"

#include "onnx_io/read.h"

namespace mxviz::model {

Graph read_onnx_file(const io::Input& input, Findings& findings) {
  onnx_io::OnnxModel model = onnx_io::read_onnx(input);
  append(findings, std::move(model.findings));
  return std::move(model.graph);
}

}  // namespace mxviz::model
