#include "formats/sources/shelf.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/diag/limits.h"
#include "base/diag/numbers.h"
#include "formats/sources/identify.h"

namespace mxviz::sources {
namespace {

constexpr std::string_view kWeightsSuffix = ".params";

// macOS packs a shadow beside each file.
bool is_shadow(const io::Member& member) {
  return std::filesystem::path(member.name).filename().string().starts_with("._");
}

Shelf shelf_of(std::string name, std::vector<io::Member> members, bool is_archive) {
  Shelf shelf{.name = std::move(name), .is_archive = is_archive};
  for (io::Member& member : members) {
    if (!is_shadow(member)) (member.is_broken_link ? shelf.broken_links : shelf.members).push_back(std::move(member));
  }
  return shelf;
}

}  // namespace

std::string prefix_of(std::string_view model_name) {
  if (!model_name.ends_with(kSymbolSuffix)) return std::filesystem::path(model_name).replace_extension();
  return std::string(model_name.substr(0, model_name.size() - kSymbolSuffix.size()));
}

Shelf Shelf::of_folder(const std::string& path) { return shelf_of(path, io::list_folder(path), /*is_archive=*/false); }

// A second pass would unpack everything again, so the likely files are read in the first.
Shelf Shelf::of_archive(const io::Input& archive, bool weights_wanted) {
  size_t text_budget = limits::kSymbolBytes;
  const auto is_likely = [&](const io::Member& member) {
    if (is_shadow(member)) return false;
    if (member.name.ends_with(kWeightsSuffix)) return std::exchange(weights_wanted, false);
    if (!member.name.ends_with(".json") || member.size > text_budget) return false;
    text_budget -= member.size;
    return true;
  };
  return shelf_of(archive.name, io::list_archive(archive, is_likely), /*is_archive=*/true);
}

std::string Shelf::path_of(const io::Member& member) const { return std::filesystem::path(name) / member.name; }

std::vector<const io::Member*> Shelf::ending_in(std::string_view suffix) const {
  std::vector<const io::Member*> found;
  for (const io::Member& member : members) {
    if (member.name.ends_with(suffix)) found.push_back(&member);
  }
  return found;
}

std::vector<const io::Member*> Shelf::models() const {
  constexpr size_t kMostOpened = 16;  // each may cost a pass over an archive
  std::vector<const io::Member*> found = ending_in("symbol.json");
  if (!found.empty()) return found;
  found = ending_in(".json");
  if (found.size() > kMostOpened) found.clear();
  std::erase_if(found, [](const io::Member* member) {
    return member->size > limits::kSymbolBytes || !has_symbol_keys(member->open().text);
  });
  return found.empty() ? ending_in(".onnx") : found;
}

std::map<int64_t, const io::Member*> Shelf::epochs(std::string_view prefix) const {
  constexpr size_t kLeastDigits = 4;
  const std::string start = std::string(prefix) + '-';
  std::map<int64_t, const io::Member*> found;
  for (const io::Member* member : ending_in(kWeightsSuffix)) {
    std::string_view digits = member->name;
    digits.remove_suffix(kWeightsSuffix.size());
    if (!digits.starts_with(start) || digits.size() < start.size() + kLeastDigits) continue;
    if (const auto epoch = whole_number<uint32_t>(digits.substr(start.size()))) found[*epoch] = member;
  }
  return found;
}

}  // namespace mxviz::sources
