#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/io/input.h"

namespace mxviz::model {

// A model as the user names it. Values are as typed, so that a finding can point into them.
struct Request {
  std::string path;                 // a file, "-", a checkpoint prefix, a folder or an archive
  std::vector<std::string> shapes;  // "data=1,3,224,224"
  std::vector<std::string> dtypes;  // "data=float16"
  std::vector<std::string> heads;
  std::optional<std::string> params;
  std::optional<int64_t> epoch;
  bool no_params = false;
  // The content of `path` and of `params`, where those only name something in memory.
  std::optional<io::Input> model_bytes, params_bytes;
};

}  // namespace mxviz::model
