// All that a family file needs in order to define operators. See docs/adding-an-operator.md.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/graph/context.h"
#include "base/graph/emitter.h"
#include "base/graph/operator.h"
#include "ops/mxnet_ops/attr_reader.h"

namespace mxviz::mxnet_ops {

struct OutputPort {
  std::string suffix;  // the tensor is named <node>_<suffix>
  bool hidden = false;
};

struct Ports {
  std::vector<InputPort> inputs;
  std::vector<OutputPort> outputs = {{.suffix = "output"}};
};

std::vector<InputPort> data_inputs(std::string_view names);  // "lhs rhs"
std::vector<InputPort> numbered_inputs(size_t count, std::string_view stem = "arg");
// MXNet's default names: `output` alone, or `output0`, `output1`, ... The last `hidden` of them are hidden.
std::vector<OutputPort> numbered_outputs(size_t count, size_t hidden = 0);

// Its constructor takes an AttrReader, and is the only place that has the keys and their defaults.
class MxnetOperator : public Operator {
 public:
  virtual Ports ports() const { return {.inputs = {{.name = "data"}}}; }
};

struct Definition {
  std::string name;
  std::vector<std::string> aliases;
  Family family;
  std::function<std::unique_ptr<MxnetOperator>(AttrReader&)> parse;
  bool infers = true, exports = true;  // for the reference: false where the operator has no such rule
};

// Collects the definitions of the family files.
class Catalogue {
 public:
  // `names` is the operator's name, then its aliases: "SliceChannel split". `extra` follows the AttrReader into T's
  // constructor, so that one class can serve a table of operators.
  template <typename T, typename... Extra>
  Definition& add(std::string_view names, Family family, Extra... extra) {
    Definition& definition = start(names, family);
    definition.parse = [... extra = std::move(extra)](AttrReader& attrs) -> std::unique_ptr<MxnetOperator> {
      return std::unique_ptr<MxnetOperator>(new T(attrs, extra...));
    };
    definition.exports = !std::is_same_v<decltype(&T::lower), decltype(&Operator::lower)>;
    return definition;
  }

  std::vector<Definition> definitions;

 private:
  Definition& start(std::string_view names, Family family);
};

// One for each folder beside this file.
void add_array_operators(Catalogue& catalogue);
void add_math_operators(Catalogue& catalogue);
void add_neural_operators(Catalogue& catalogue);
void add_vision_operators(Catalogue& catalogue);

}  // namespace mxviz::mxnet_ops
