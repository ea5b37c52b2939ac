// What mxviz has to say about a model, and how it fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#define MXVIZ_API __attribute__((visibility("default")))

// In all of these headers, the braces after a member spare a caller who leaves it out a warning.
// NOLINTBEGIN(readability-redundant-member-init)

namespace mxviz::inline v1 {

// One value for one option: {"heads", "fc1_output"}, {"shapes", "data=1,3,224,224"} or {"no_params", "true"}.
struct Setting {
  std::string option;  // the name of a member of an options struct, or of an argument: "path", "name" or "output"
  std::string value;

  bool operator==(const Setting&) const = default;
};

struct Diagnostic {
  enum class Level : std::uint8_t { note, warning, error };

  // A line of a file, or the value of an option, with a part of it marked.
  struct Place {
    std::string source{};        // the file's name, or the option as messages write it
    std::string option{};        // as in Setting; empty for a file
    std::size_t line = 0;        // from 1; 0 where lines mean nothing
    std::size_t column = 0;      // from 1
    std::string text{};          // the line, or a part of a long one
    std::size_t mark_begin = 0;  // in bytes of `text`
    std::size_t mark_end = 0;
  };

  struct Note {
    std::string message{};
    std::optional<Place> place{};
  };

  // One thing that two models disagree on: {"bias", "2", "1"}.
  struct Contrast {
    std::string subject;
    std::string value;
    std::string other_value;
  };

  Level level = Level::error;
  std::string code;  // stable, such as "unknown-output"; docs/diagnostics.md lists them
  std::string message;
  std::string help;
  std::vector<std::string> nodes;        // the culprit first
  std::vector<std::string> other_nodes;  // in the second model of a diff
  std::string text;                      // all of it as to_text() writes it, with the place in the file
  std::optional<Place> place{};
  std::vector<Note> notes{};
  // The settings that `help` and `notes` propose. Those say whether they go together, or are only examples.
  std::vector<Setting> fixes{};

  // Only in the findings of a comparison.
  std::size_t number = 0;  // as reports and pictures show it; repeats of one fault share it, and remarks have 0
  std::string defect{};    // the known defect of an exporter that this is, if any: "lrn-bias"
  std::vector<Contrast> contrasts{};
};

// How the library reports every failure but a lack of memory. what() is the text of its diagnostics.
class MXVIZ_API Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    model,     // the model has errors, or lacks a name that was asked for
    unusable,  // options that cannot work, a file that cannot be read or written or is no model, or a limit
  };

  explicit Error(std::vector<Diagnostic> diagnostics, Kind kind = Kind::model);

  const std::vector<Diagnostic>& diagnostics() const noexcept { return diagnostics_; }
  Kind kind() const noexcept { return kind_; }

 private:
  std::vector<Diagnostic> diagnostics_;
  Kind kind_;
};

// Where a text is going. The default suits a file.
struct Terminal {
  bool colour = false;    // with ANSI escape codes
  std::size_t width = 0;  // tables are made to fit so many columns; 0 for no limit
};

enum class Repeats : std::uint8_t {
  listed,
  counted,  // of many diagnostics with one code, only the first few are listed
};

MXVIZ_API bool has_errors(const std::vector<Diagnostic>& diagnostics);
// As a compiler prints them.
MXVIZ_API std::string to_text(const std::vector<Diagnostic>& diagnostics, const Terminal& terminal = {},
                              Repeats repeats = Repeats::listed);
// The document of `mxviz check --json`.
MXVIZ_API std::string to_json(const std::vector<Diagnostic>& diagnostics);

}  // namespace mxviz::inline v1

// NOLINTEND(readability-redundant-member-init)
