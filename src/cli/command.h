// A command is one file with a class of this kind, a function declared below, and a line in commands.cpp.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/console.h"
#include "cli/exit.h"
#include "diag/usage.h"
#include "model/request.h"
#include "report/json.h"

namespace mxviz::cli {

struct Flag {
  // A bool is a switch, and a vector may be repeated. A positional argument is required if it is a plain string.
  using Target = std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*, int64_t*,
                              std::optional<int64_t>*>;

  std::string names;  // "-o,--output", or for a positional argument "MODEL"
  std::string value;  // what help calls it: "FILE"
  Target target;
  std::string help;
  std::vector<std::string> choices;  // the values allowed, where there are few

  bool is_positional() const { return !names.starts_with('-'); }
};

struct Example {
  std::string command, purpose;
};

// Parsing, --help, the manual page and shell completions are all made from this.
struct Usage {
  std::string name, purpose;
  std::vector<Flag> flags;
  std::vector<Example> examples;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual Usage usage() = 0;  // its flags point into this object
  // May throw Failure, which is then reported.
  virtual Exit run(const Console& console) = 0;
  // What --json prints beside the findings when a fault of the model leaves no result.
  virtual report::Json::Members empty_result() const { return {}; }

  std::vector<Flag> general_flags();  // those of every command; they too point into this object

  bool wants_json() const { return json_; }
  bool is_strict() const { return strict_; }
  bool is_quiet() const { return quiet_; }

 protected:
  Flag json_flag() { return {"--json", "", &json_, "Print one JSON document"}; }

 private:
  bool json_ = false;
  bool strict_ = false;
  bool quiet_ = false;
};

// Each is defined in the file of its name.
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> plot_command();
std::unique_ptr<Command> outputs_command();
std::unique_ptr<Command> summary_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> diff_command();
std::unique_ptr<Command> ops_command();
std::unique_ptr<Command> manual_command();
std::unique_ptr<Command> completions_command();

// Throws Failure when two flags that exclude each other are both given.
void refuse_both(std::string_view flag, bool is_given, std::string_view other, bool other_is_given);

// MODEL, then `own`, then the flags that go with every MODEL.
std::vector<Flag> with_model_flags(model::Request& request, std::vector<Flag> own);

}  // namespace mxviz::cli
