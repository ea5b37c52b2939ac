// The values of --shape and --dtype. Each function throws Failure for bad usage.
#pragma once

#include <string>

#include "graph/graph.h"
#include "model/typed.h"

namespace mxviz::model {

// `NAME=VALUE`, where `NAME=` may be left out.
struct Assignment {
  Assignment(const std::string& flag, const std::string& argument);

  bool is_named;
  Typed name, value;
};

Shape parse_shape(const Typed& typed, Dialect dialect);
DType parse_dtype(const Typed& typed);

}  // namespace mxviz::model
