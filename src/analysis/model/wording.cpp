#include "analysis/model/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace mxviz::model {

std::string listed(std::span<const std::string> names, size_t most) {
  const size_t shown = std::min(names.size(), most);
  std::string text;
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == names.size() ? " and " : ", ";
    text += fmt::format("'{}'", names[i]);
  }
  return shown == names.size() ? text : fmt::format("{} and {} more", text, names.size() - shown);
}

std::string kind_of(const Analysis& analysis, NodeId id) {
  switch (analysis.roles[id]) {
    case Role::input:
      return "input";
    case Role::label:
      return "label";
    case Role::parameter:
      return "parameter";
    case Role::auxiliary:
      return "auxiliary";
    case Role::operation:
      break;
  }
  return analysis.graph[id].op;
}

std::string gluon_prefix(std::string_view name) { return std::string(name.substr(0, name.find('_') + 1)); }

}  // namespace mxviz::model
