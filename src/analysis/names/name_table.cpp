#include "analysis/names/name_table.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace mxviz::names {

NameTable NameTable::of_tensors(const Graph& graph) {
  NameTable table;
  table.rows_.reserve(graph.tensor_count());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const std::vector<Output>& outputs = graph[id].outputs;
    for (uint32_t index = 0; index < outputs.size(); ++index) {
      table.rows_.push_back({.name = outputs[index].name, .tensor = {id, index}});
    }
  }
  return table;
}

NameTable NameTable::of_nodes(const Graph& graph) {
  NameTable table;
  table.rows_.reserve(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) table.rows_.push_back({.name = graph[id].name, .tensor = {id, 0}});
  return table;
}

std::vector<TensorRef> NameTable::find(std::string_view name) {
  constexpr size_t kSearchesWorthASort = 32;
  ++searches_;
  if (searches_ == kSearchesWorthASort) {
    std::ranges::sort(rows_, {}, [](const Row& row) { return std::pair(row.name, row.tensor); });
  }

  std::span<const Row> candidates = rows_;
  if (searches_ >= kSearchesWorthASort) {
    const auto same_name = std::ranges::equal_range(rows_, name, {}, &Row::name);
    candidates = {same_name.begin(), same_name.end()};
  }

  std::vector<TensorRef> found;
  for (const Row& row : candidates) {
    if (row.name == name) found.push_back(row.tensor);
  }
  return found;
}

}  // namespace mxviz::names
