// Runs ONNX files that have no inputs through onnx_ops::evaluate, for test_kernels.py.
// For each file it prints a line of JSON: the outputs, or null when there is no result.
#include <fmt/ranges.h>

#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "analysis/onnx_import/read.h"
#include "base/io/input.h"
#include "ops/onnx_ops/registry.h"

namespace mxviz {
namespace {

std::string as_json(const Array& array) {
  return fmt::format(R"({{"dtype": "{}", "shape": [{}], "bytes": "{:02x}"}})", name_of(array.dtype()),
                     fmt::join(array.dims(), ", "), fmt::join(array.bytes(), ""));
}

std::string outputs_of(const char* path) {
  double steps_left = 1e9;
  const Graph graph = onnx_import::read_onnx(io::open_input(path)).graph;
  const auto results = onnx_ops::evaluate(graph, {}, steps_left);
  if (!results) return "null";
  std::vector<std::string> outputs;
  for (const Array& result : *results) outputs.push_back(as_json(result));
  return fmt::format("[{}]", fmt::join(outputs, ", "));
}

}  // namespace
}  // namespace mxviz

int main(int count, char** arguments) try {
  for (const char* path : std::span(arguments, count).subspan(1)) fmt::print("{}\n", mxviz::outputs_of(path));
  return EXIT_SUCCESS;
} catch (...) {
  return EXIT_FAILURE;
}
