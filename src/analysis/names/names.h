// The one resolver for names that users type. A miss throws Failure with its cause and a fix to paste.
// Where several share a name, NAME@2 is the second of them in listing order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/names/name_table.h"
#include "analysis/names/typed.h"
#include "base/graph/graph.h"

namespace mxviz::names {

// What to do about the name of a hidden output.
enum class Hidden : uint8_t {
  refuse,  // unless the model itself uses it
  offer,   // refuse, and mention the option that accepts it
  accept,
};

// Keep one for all the names of a request: it gets faster with use. The graph must outlive it, and not change.
class Resolver {
 public:
  explicit Resolver(const Graph& graph) : graph_(graph) {}

  TensorRef find_tensor(const Typed& typed, Hidden hidden = Hidden::refuse);
  NodeId find_node(const Typed& typed);                    // by its own name, or that of one of its outputs
  std::vector<NodeId> find_variables(const Typed& typed);  // all of that name, as in MXNet
  bool has_tensor(std::string_view name) { return !tensors_named(name).empty(); }

 private:
  // Nodes are searched as their first outputs, so that one kind of list serves all three look-ups.
  using Matches = std::vector<TensorRef>;
  using Search = Matches (Resolver::*)(std::string_view name);

  Matches tensors_named(std::string_view name);
  Matches nodes_named(std::string_view name);
  Matches variables_named(std::string_view name);
  Matches picked(const Typed& typed, Search search);
  TensorRef only_match(const Typed& typed, Search search, std::string_view what);

  const Graph& graph_;
  std::optional<NameTable> tensors_;  // each is made when it is first searched
  std::optional<NameTable> nodes_;
};

std::vector<TensorRef> all_tensors(const Graph& graph);           // in listing order
std::string pickable_name(const Graph& graph, TensorRef tensor);  // its name, with @2 where that is needed

}  // namespace mxviz::names
