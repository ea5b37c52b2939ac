#include "base/diag/nearest.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace mxviz {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Insertions, deletions, substitutions and swaps of neighbours; any number above `most` once that is certain.
size_t edit_distance(std::string_view a, std::string_view b, size_t most) {
  if (std::max(a.size(), b.size()) - std::min(a.size(), b.size()) > most) return most + 1;
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(previous.begin(), previous.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + !same_letter(a[i - 1], b[j - 1])});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    if (std::ranges::min(row) > most) return most + 1;
    older.swap(previous);
    previous.swap(row);
  }
  return previous.back();
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> candidates) {
  constexpr size_t kLongestTyped = 256;  // the search is quadratic in it
  if (typed.size() > kLongestTyped) return std::nullopt;
  std::optional<std::string> nearest;
  size_t most = std::clamp<size_t>(typed.size() / 3, 1, 4);
  for (const std::string& candidate : candidates) {
    const size_t distance = edit_distance(typed, candidate, most);
    if (distance > most) continue;
    nearest = candidate;
    if (distance == 0) break;
    most = distance - 1;
  }
  return nearest;
}

}  // namespace mxviz
