// Finds a model's files, however it is named: by a file, a checkpoint prefix, a folder or an archive.
#pragma once

#include <optional>
#include <string>

#include "analysis/model/request.h"
#include "analysis/model/shelf.h"
#include "analysis/model/signature.h"
#include "base/diag/finding.h"
#include "base/io/input.h"

namespace mxviz::model {

struct Sources {
  std::optional<io::Input> model;  // none when the path names weights
  std::optional<io::Input> weights;
  std::optional<Neighbours> neighbours;  // if weights were sought, but none were found
  Signature signature;
  std::string stem;   // "resnet" for model/resnet-symbol.json
  Findings findings;  // say what was taken unasked
};

// Throws Failure.
Sources find_sources(const Request& request);

}  // namespace mxviz::model
