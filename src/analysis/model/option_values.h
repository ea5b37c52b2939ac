// Shapes and dtypes as the user writes them. Each function throws Failure for bad usage.
#pragma once

#include <string>

#include "analysis/names/typed.h"
#include "base/graph/graph.h"

namespace mxviz::model {

// `NAME=VALUE`, where `NAME=` may be left out.
struct Assignment {
  Assignment(Option option, const std::string& argument);

  bool is_named;
  names::Typed name, value;
};

Shape parse_shape(const names::Typed& typed, Dialect dialect);
DType parse_dtype(const names::Typed& typed);

}  // namespace mxviz::model
