// From what the user typed to an Analysis.
#pragma once

#include <string>

#include "diag/finding.h"
#include "infer/analysis.h"
#include "io/input.h"
#include "model/request.h"

namespace mxviz::model {

struct Model {
  Analysis analysis;         // its findings are all of loading and inference, with their excerpts
  io::Input source;          // the symbol or ONNX file
  std::string stem;          // for naming results: "resnet" for model/resnet-symbol.json
  std::string weights_name;  // of the weights file; empty when none was read

  bool is_onnx() const { return analysis.graph.dialect() == Dialect::onnx; }
  // Gives findings that were made later their excerpts from the symbol file.
  void locate(Findings& findings) const;
};

// Throws Failure when there is no graph to be had, or a name in the request is not in it.
Model load(const Request& request);

}  // namespace mxviz::model
