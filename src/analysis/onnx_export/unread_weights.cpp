#include "analysis/onnx_export/unread_weights.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "formats/weights/weights.h"

namespace mxviz::onnx_export {
namespace {

namespace fs = std::filesystem;

// "net.params", "params", "net-0000.params.gz" and "net-0000.params (1)".
bool is_named_as_weights(const io::Member& member) {
  const fs::path name = fs::path(member.name).filename();
  const bool is_text = name.extension() == ".json" || name.extension() == ".txt";
  return name == "params" || (name.string().find(".params") != std::string::npos && !is_text);
}

// In a folder a look into a file costs little. In an archive it may cost a pass over all of it.
bool is_worth_a_look(const sources::Shelf& shelf, const io::Member& member) {
  constexpr std::array kLikely = {"", ".nd", ".ndarray", ".npz", ".param", ".weights", ".bin", ".model"};
  const std::string extension = fs::path(member.name).extension();
  if (!shelf.is_archive) return extension != ".json" && extension != ".onnx";
  return is_named_as_weights(member) || std::ranges::count(kLikely, extension) > 0;
}

// Tells whose a file is by its name: of "net" and "net-v2", the file "net-v2-0001.params" belongs to the second.
class Owners {
 public:
  Owners(const sources::Shelf& shelf, const std::string& model_name) : own_(sources::prefix_of(model_name)) {
    for (const io::Member* member : shelf.ending_in(".json")) prefixes_.insert(sources::prefix_of(member->name));
  }

  bool is_anothers(const std::string& name) const {
    for (size_t end = name.size(); end-- > 0;) {
      if (std::string_view("-_.").find(name[end]) == std::string_view::npos) continue;
      const std::string prefix = name.substr(0, end);
      if (prefix == own_ || prefixes_.contains(prefix)) return prefix != own_;
    }
    return false;
  }

 private:
  std::string own_;
  std::unordered_set<std::string> prefixes_;
};

size_t supplied_count(const io::Member& member, const Analysis& analysis, const std::vector<NodeId>& wanted) {
  std::unordered_map<std::string, Shape> shapes;
  try {
    const io::Input input = member.open();
    if (!weights::is_weights(input)) return 0;
    for (const weights::Entry& entry : weights::read_weights(input)) {
      if (entry.name && entry.array) shapes[entry.variable_name()] = entry.array->shape();
    }
  } catch (const Failure&) {
    return 0;  // nobody asked for this file
  }
  return std::ranges::count_if(wanted, [&](NodeId id) {
    const auto stored = shapes.find(analysis.graph[id].name);
    return stored != shapes.end() && !surely_different(stored->second, analysis.facts[{id, 0}].shape);
  });
}

}  // namespace

std::vector<std::string> unread_weights(const sources::Shelf& shelf, const std::string& model_name,
                                        const Analysis& analysis, const std::vector<NodeId>& weights,
                                        Evidence evidence) {
  const size_t most_opened = shelf.is_archive ? 16 : 1000;
  const Owners owners(shelf, model_name);
  std::vector<std::string> paths;
  for (const auto* members : {&shelf.members, &shelf.broken_links}) {
    for (const io::Member& member : *members) {
      if (is_named_as_weights(member) && !owners.is_anothers(member.name)) paths.push_back(shelf.path_of(member));
    }
  }
  if (!paths.empty() && evidence == Evidence::name_or_content) return paths;

  paths.clear();
  size_t opened = 0;
  for (const io::Member& member : shelf.members) {
    if (!is_worth_a_look(shelf, member)) continue;
    if (++opened > most_opened) break;
    const size_t needed = owners.is_anothers(member.name) ? weights.size() : 1;
    if (supplied_count(member, analysis, weights) >= needed) paths.push_back(shelf.path_of(member));
  }
  return paths;
}

}  // namespace mxviz::onnx_export
