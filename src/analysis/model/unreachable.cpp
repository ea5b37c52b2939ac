#include "analysis/model/unreachable.h"

#include <string_view>
#include <unordered_set>

#include "analysis/names/names.h"

namespace mxviz::model {
namespace {

// "fc_output@2" is the second "fc_output".
std::string_view without_pick(std::string_view head) {
  const size_t at = head.rfind('@');
  if (at == std::string_view::npos) return head;
  const bool is_number = head.find_first_not_of("0123456789", at + 1) == std::string_view::npos;
  return is_number ? head.substr(0, at) : head;
}

}  // namespace

// An unread node has no outputs yet, but they will be called NODE or NODE_SUFFIX. The longest such NODE is meant:
// "fc_relu_output" belongs to "fc_relu", and not to "fc".
std::set<std::string> unreachable_nodes_named(const std::vector<std::string>& heads, const mxnet::Symbol& symbol) {
  if (heads.empty() || symbol.unreachable.empty()) return {};
  std::unordered_set<std::string_view> unreachable;
  for (const Node& node : symbol.unreachable) unreachable.insert(node.name);

  names::Resolver resolver(symbol.graph);
  std::set<std::string> named;
  for (const std::string& head : heads) {
    std::string_view name = without_pick(head);
    if (resolver.has_tensor(head) || resolver.has_tensor(name)) continue;

    while (!unreachable.contains(name) && name.find('_') != std::string_view::npos) {
      name = name.substr(0, name.rfind('_'));
    }
    if (unreachable.contains(name)) named.emplace(name);
  }
  return named;
}

}  // namespace mxviz::model
