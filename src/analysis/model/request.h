#pragma once

#include <string>
#include <vector>

#include "formats/sources/query.h"
#include "ops/mxnet_ops/registry.h"

namespace mxviz::model {

// A model as the user names it. Values are as typed, so that a finding can point into them.
struct Request {
  sources::Query files;
  std::vector<std::string> shapes;  // "data=1,3,224,224"
  std::vector<std::string> dtypes;  // "data=float16"
  std::vector<std::string> heads;
  mxnet_ops::Registry operators = mxnet_ops::Registry::built_in();
};

}  // namespace mxviz::model
