// Small symbol files for tests.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <string>
#include <vector>

#include "analysis/infer/analysis.h"
#include "formats/mxnet/symbol.h"

namespace mxviz::testing {

class SymbolText {
 public:
  // `inputs` are names, or "name:2" for a later output. One that is not there yet becomes a variable.
  SymbolText& add(const std::string& name, const std::string& op, const std::vector<std::string>& inputs,
                  const std::map<std::string, std::string>& attributes = {}) {
    std::vector<std::string> entries;
    entries.reserve(inputs.size());
    for (const std::string& input : inputs) {
      const size_t colon = input.find(':');
      const std::string producer = input.substr(0, colon);
      if (!places_.contains(producer)) add(producer, "null", {});
      entries.push_back(
          fmt::format("[{}, {}, 0]", places_[producer], colon == std::string::npos ? "0" : input.substr(colon + 1)));
    }
    std::vector<std::string> pairs;
    pairs.reserve(attributes.size());
    for (const auto& [key, value] : attributes) pairs.push_back(fmt::format(R"("{}": "{}")", key, value));
    places_[name] = nodes_.size();
    nodes_.push_back(fmt::format(R"({{"op": "{}", "name": "{}", "attrs": {{{}}}, "inputs": [{}]}})", op, name,
                                 fmt::join(pairs, ", "), fmt::join(entries, ", ")));
    return *this;
  }

  // The last node is the head.
  std::string str(int version = 10901) const {
    return fmt::format(
        "{{\"nodes\": [\n{}\n], \"heads\": [[{}, 0, 0]], \"attrs\": {{\"mxnet_version\": [\"int\", {}]}}}}",
        fmt::join(nodes_, ",\n"), nodes_.size() - 1, version);
  }

  mxnet::Symbol read() const { return mxnet::read_symbol(str(), "net.json"); }

  Analysis analyse(const std::map<std::string, Given>& by_name) const {
    Graph graph = read().graph;
    Givens givens;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (const auto given = by_name.find(graph[id].name); given != by_name.end()) givens[id] = given->second;
    }
    return mxviz::analyse(std::move(graph), givens);
  }

 private:
  std::vector<std::string> nodes_;
  std::map<std::string, size_t> places_;
};

inline NodeId id_of(const Graph& graph, const std::string& name) {
  NodeId id = 0;
  while (id < graph.size() && graph[id].name != name) ++id;
  if (id == graph.size()) throw std::out_of_range(name);
  return id;
}

// "1×3 float32", of the node's first output.
inline std::string facts_text(const Analysis& analysis, const std::string& name) {
  const TensorFacts& facts = analysis.facts[{.node = id_of(analysis.graph, name)}];
  return fmt::format("{} {}", facts.shape.str(), facts.dtype ? name_of(*facts.dtype) : "?");
}

}  // namespace mxviz::testing
