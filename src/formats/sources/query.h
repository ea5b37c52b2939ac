// Where a model's files are, as the user says it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/io/input.h"

namespace mxviz::sources {

struct Query {
  std::string path;  // a file, "-", a checkpoint prefix, a folder or an archive
  std::optional<std::string> params;
  std::optional<int64_t> epoch;
  bool no_params = false;

  // The content of `path` and of `params`, where those only name something in memory.
  std::optional<io::Input> model_bytes;
  std::optional<io::Input> params_bytes;
};

}  // namespace mxviz::sources
