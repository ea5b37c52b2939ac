// What the tests of the public library share. They use nothing but that library.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "mxviz/model.h"

namespace mxviz::samples {

inline Model resnet(LoadOptions options = {}) {
  options.shapes = {{"data", "1,3,32,32"}};
  return Model::load("samples/resnet-symbol.json", options);
}

inline std::string bytes_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// Of a file that is not there yet.
inline std::string scratch_path(const std::string& name) {
  const std::filesystem::path path = std::filesystem::path(::testing::TempDir()) / ("mxviz-api-" + name);
  std::filesystem::remove_all(path);
  return path;
}

template <typename Work>
Error error_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "nothing was thrown";
  return Error({Diagnostic()});
}

inline bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace mxviz::samples
