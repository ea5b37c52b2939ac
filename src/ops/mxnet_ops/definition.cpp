#include "ops/mxnet_ops/definition.h"

#include <algorithm>

namespace mxviz::mxnet_ops {
namespace {

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    const size_t length = std::min(text.find(' '), text.size());
    if (length > 0) words.emplace_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

}  // namespace

std::vector<InputPort> data_inputs(std::string_view names) {
  std::vector<InputPort> ports;
  for (std::string& name : words_of(names)) ports.push_back({.name = std::move(name)});
  return ports;
}

std::vector<InputPort> numbered_inputs(size_t count, std::string_view stem) {
  std::vector<InputPort> ports(count);
  for (size_t i = 0; i < count; ++i) ports[i].name = fmt::format("{}{}", stem, i);
  return ports;
}

std::vector<OutputPort> numbered_outputs(size_t count, size_t hidden) {
  std::vector<OutputPort> ports(count);
  for (size_t i = 0; i < count; ++i) {
    ports[i] = {.suffix = count == 1 ? "output" : fmt::format("output{}", i), .hidden = i + hidden >= count};
  }
  return ports;
}

Definition& Catalogue::start(std::string_view names, Family family) {
  std::vector<std::string> aliases = words_of(names);
  std::string name = std::move(aliases.front());
  aliases.erase(aliases.begin());
  definitions.push_back({.name = std::move(name), .aliases = std::move(aliases), .family = family});
  return definitions.back();
}

}  // namespace mxviz::mxnet_ops
