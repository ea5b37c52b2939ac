// The MXNet operators that mxviz knows.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mxviz/diagnostic.h"

namespace mxviz::inline v1 {

struct OperatorSupport {
  std::string name;
  std::vector<std::string> aliases;
  bool infers = false;   // its shapes and dtypes are inferred
  bool exports = false;  // it has an export, which may still refuse some attribute values
};

// What `mxviz ops` says.
class MXVIZ_API Operators {
 public:
  static Operators all();
  static Operators named(const std::string& name_or_alias);  // throws Error if there is none

  std::vector<OperatorSupport> list() const;

  std::string text(const Terminal& terminal = {}) const;  // a table of all, or a description of the named one
  std::string markdown() const;
  std::string json() const;  // also has the inputs, outputs and attributes

 private:
  struct State;
  explicit Operators(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace mxviz::inline v1
