#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/graph/shape.h"
#include "base/io/input.h"

namespace mxviz::sources {

// The input shapes that come packed with a model.
struct Signature {
  struct Input {
    std::string name;
    Shape shape;
  };
  std::string source;
  std::vector<Input> inputs;
};

bool is_signature_name(std::string_view file_name);

// Reads a model server's signature.json or SageMaker's model-shapes.json. Throws Fault.
Signature read_signature(const io::Input& input);

}  // namespace mxviz::sources
