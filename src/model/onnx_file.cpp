#include "model/onnx_file.h"

#include <fmt/format.h>

namespace mxviz::model {

Graph read_onnx_file(const io::Input& input, Findings& /*findings*/) {
  throw Failure(
      Failure::Kind::unusable,
      Finding{.code = "not-a-model", .message = fmt::format("'{}' is ONNX, which is not read yet", input.name)});
}

}  // namespace mxviz::model
