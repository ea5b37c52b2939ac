#pragma once

#include <string>

namespace mxviz {

// The program that wrote an ONNX file, as the file names it. Either part may be empty.
struct Producer {
  std::string name;
  std::string version;
};

}  // namespace mxviz
