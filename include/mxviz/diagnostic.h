// What mxviz has to say about a model, and how it fails.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#define MXVIZ_API __attribute__((visibility("default")))

namespace mxviz::inline v1 {

struct Diagnostic {
  enum class Level : std::uint8_t { note, warning, error };

  Level level = Level::error;
  std::string code;  // stable, such as "unknown-output"; docs/diagnostics.md lists them
  std::string message;
  std::string help;
  std::vector<std::string> nodes;        // the culprit first
  std::vector<std::string> other_nodes;  // in the second model of a diff
  std::string text;                      // all of it as the program prints it, with the place in the file
};

// How the library reports every failure but a lack of memory. what() is the text of its diagnostics.
class MXVIZ_API Error : public std::runtime_error {
 public:
  explicit Error(std::vector<Diagnostic> diagnostics);

  const std::vector<Diagnostic>& diagnostics() const noexcept { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace mxviz::inline v1
