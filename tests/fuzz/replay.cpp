// Stands in for libFuzzer: runs a target once on each file of a folder.
#include <fmt/format.h>

#include <filesystem>

#include "base/io/input.h"
#include "target.h"

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): that is how a fault shows
  size_t inputs = 0;
  for (const auto& file : std::filesystem::directory_iterator(arguments[count - 1])) {
    fmt::print(stderr, "{}\n", file.path().string());
    const mxviz::io::Input input = mxviz::io::open_input(file.path());
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.text.data()), input.text.size());
    ++inputs;
  }
  return inputs > 0 ? 0 : 1;
}
