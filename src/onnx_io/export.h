// Writes a model as an ONNX file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "infer/analysis.h"
#include "io/input.h"
#include "onnx_io/versions.h"

namespace mxviz::onnx_io {

struct ExportOptions {
  int64_t opset = kDialectOpset;  // from kOldestWrittenOpset
  std::string graph_name = "model";
  bool external_data = false;  // also below 2 GiB
  io::Input weights_file;      // its pages are released as they are written, so that memory stays flat
  std::function<void(size_t written, size_t total)> progress;
};

struct ExportResult {
  Findings findings;      // they name the model's nodes; if one is an error, nothing was written
  size_t bytes = 0;       // of both files
  std::string data_path;  // of the external weights, if there are any
};

// Lowers an MXNet model that has no errors, checks the result, and writes it to `path`, or to standard output for "-".
// Throws Failure for an opset out of range, and when a file cannot be written.
ExportResult export_model(const Analysis& model, const std::string& path, const ExportOptions& options = {});

}  // namespace mxviz::onnx_io
