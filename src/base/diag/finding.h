// A finding is data: the same one is printed as text, written as JSON and marked in pictures.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mxviz {

enum class Severity : uint8_t { note, warning, error };
std::string_view name_of(Severity severity);

// One line of a file or of the command line, with a part of it marked.
struct Excerpt {
  std::string source;                   // a path, or "command line"
  size_t line = 0;                      // from 1; 0 where lines mean nothing
  size_t column = 0;                    // from 1
  std::string text;                     // the line, or a window of a long one
  size_t mark_begin = 0, mark_end = 0;  // bytes of `text`
};

// Positions cost time, so a finding first holds a JSON pointer, and gets its excerpt only before it is shown.
struct Place {
  std::string pointer;  // "/nodes/12/attrs/kernel"
  std::optional<Excerpt> excerpt;
};

struct Note {
  std::string message;
  Place place;
};

struct Finding {
  Severity severity = Severity::error;
  std::string code;     // stable, in kebab case
  std::string message;  // what is wrong, with the values
  std::string help;     // what to do about it
  Place place;
  std::vector<Note> notes;
  // The nodes involved, culprit first. Names repeat, so pictures go by the ids. `other_` is the second model of a diff.
  std::vector<std::string> nodes, other_nodes;
  std::vector<uint32_t> node_ids, other_node_ids;
};
using Findings = std::vector<Finding>;

bool has_errors(const Findings& findings);
void append(Findings& findings, Findings more);

// Ends a command: there is no result to go on with.
class Failure : public std::exception {
 public:
  enum class Kind : uint8_t {
    model,     // the model or a name in it is at fault: exit status 1
    unusable,  // bad usage, a file that cannot be read or written or is no model, a limit: exit status 2
  };
  Failure(Kind kind, Findings findings);
  Failure(Kind kind, Finding finding);

  const char* what() const noexcept override;

  Kind kind;
  Findings findings;  // never empty
};

// Thrown by code that cannot know which node it works for. Its caller makes a finding of it and carries on.
class Fault : public std::exception {
 public:
  Fault(std::string code, std::string message, std::string help = {});

  const char* what() const noexcept override { return finding.message.c_str(); }

  Finding finding;
};

}  // namespace mxviz
