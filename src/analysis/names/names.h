// The one resolver for names that users type. A miss throws Failure with its cause and a fix to paste.
// Where several share a name, NAME@2 is the second of them in listing order.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/names/typed.h"
#include "base/graph/graph.h"

namespace mxviz::names {

// What to do about the name of a hidden output.
enum class Hidden : uint8_t {
  refuse,  // unless the model itself uses it
  offer,   // refuse, and mention the option that accepts it
  accept,
};

TensorRef find_tensor(const Graph& graph, const Typed& typed, Hidden hidden = Hidden::refuse);
NodeId find_node(const Graph& graph, const Typed& typed);  // by its own name, or that of one of its outputs
std::vector<NodeId> find_variables(const Graph& graph, const Typed& typed);  // all of that name, as in MXNet

std::vector<TensorRef> all_tensors(const Graph& graph);           // in listing order
std::string pickable_name(const Graph& graph, TensorRef tensor);  // its name, with @2 where that is needed

}  // namespace mxviz::names
