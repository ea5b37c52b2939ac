#pragma once

#include <string>

#include "model/model.h"
#include "onnx_io/export.h"

namespace mxviz::model {

// The result's findings begin with the model's own; if one is an error, nothing was written. The graph's name and the
// weights file are filled in here. Throws Failure for a model that is ONNX already.
onnx_io::ExportResult export_onnx(const Model& model, const std::string& path, onnx_io::ExportOptions options);

}  // namespace mxviz::model
