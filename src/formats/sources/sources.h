// Finds a model's files, however it is named: by a file, a checkpoint prefix, a folder or an archive.
#pragma once

#include <optional>
#include <string>

#include "base/diag/finding.h"
#include "base/io/input.h"
#include "formats/sources/query.h"
#include "formats/sources/shelf.h"
#include "formats/sources/signature.h"

namespace mxviz::sources {

struct Sources {
  std::optional<io::Input> model;  // none when the path names weights
  std::optional<io::Input> weights;
  std::optional<Neighbours> neighbours;  // if weights were sought, but none were found
  Signature signature;
  std::string stem;   // "resnet" for model/resnet-symbol.json
  Findings findings;  // say what was taken unasked
};

// Throws Failure.
Sources find_sources(const Query& query);

}  // namespace mxviz::sources
