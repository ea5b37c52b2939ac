// Shapes and dtypes as the user writes them. Each function throws Failure for bad usage.
#pragma once

#include <string>

#include "analysis/model/typed.h"
#include "base/graph/graph.h"

namespace mxviz::model {

// `NAME=VALUE`, where `NAME=` may be left out.
struct Assignment {
  Assignment(Option option, const std::string& argument);

  bool is_named;
  Typed name, value;
};

Shape parse_shape(const Typed& typed, Dialect dialect);
DType parse_dtype(const Typed& typed);

}  // namespace mxviz::model
