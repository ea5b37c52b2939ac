#include "analysis/structure/names.h"

#include <algorithm>
#include <cctype>

namespace mxviz::structure {
namespace {

bool ends_like(std::string_view text, std::string_view ending) {
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return text.size() >= ending.size() &&
         std::ranges::equal(text.substr(text.size() - ending.size()), ending, same_letter);
}

std::string_view without_trailing(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// Boyer and Moore's vote: the only scope, one part longer than `scope`, that can have a majority.
std::string_view likeliest_extension(std::span<const Vote> votes, std::string_view scope) {
  std::string_view leader;
  size_t lead = 0;
  for (const Vote& vote : votes) {
    const std::string_view next = is_within(vote.scope, scope) ? one_part_more(vote.scope, scope.size()) : "";
    if (next.empty()) continue;
    if (next == leader) {
      lead += vote.weight;
    } else if (vote.weight > lead) {
      leader = next;
      lead = vote.weight - lead;
    } else {
      lead -= vote.weight;
    }
  }
  return leader;
}

}  // namespace

std::string_view layer_name(std::string_view name) {
  return name.ends_with("_fwd") ? name.substr(0, name.rfind('_')) : name;
}

std::string_view scope_of(const Node& node) {
  const std::string_view name = layer_name(node.name);
  // An automatic name is the operator's and a number, and may hold separators itself: slice_axis0, Conv_3.
  std::string_view op = node.op;
  if (op.starts_with("_contrib_")) op.remove_prefix(std::string_view("_contrib_").size());
  const std::string_view stem = without_trailing(name, "0123456789_");
  const size_t cut = ends_like(stem, op) ? stem.size() - op.size() : name.size();
  const size_t separator = name.substr(0, cut).find_last_of(kSeparators);
  return separator == std::string_view::npos ? "" : without_trailing(name.substr(0, separator), kSeparators);
}

bool is_within(std::string_view name, std::string_view scope) {
  return scope.empty() || (name.starts_with(scope) && (name.size() == scope.size() ||
                                                       kSeparators.find(name[scope.size()]) != std::string_view::npos));
}

std::string_view common_scope(std::string_view name, std::string_view other) {
  const std::string_view same = name.substr(0, std::ranges::mismatch(name, other).in1 - name.begin());
  if (is_within(name, same) && is_within(other, same)) return same;
  const size_t separator = same.find_last_of(kSeparators);
  return separator == std::string_view::npos ? "" : without_trailing(same.substr(0, separator), kSeparators);
}

std::string_view one_part_more(std::string_view scope, size_t length) {
  const size_t start = scope.find_first_not_of(kSeparators, length);
  return start == std::string_view::npos ? "" : scope.substr(0, scope.find_first_of(kSeparators, start));
}

std::string_view prevailing_scope(std::span<const Vote> votes) {
  constexpr size_t kMostParts = 16;
  const auto weight_within = [&](std::string_view scope) {
    size_t weight = 0;
    for (const Vote& vote : votes) weight += !vote.scope.empty() && is_within(vote.scope, scope) ? vote.weight : 0;
    return weight;
  };
  const size_t total = weight_within("");
  std::string_view scope;
  for (size_t part = 0; part < kMostParts; ++part) {
    const std::string_view longer = likeliest_extension(votes, scope);
    if (longer.empty() || 5 * weight_within(longer) < 4 * total) break;
    scope = longer;
  }
  return scope;
}

}  // namespace mxviz::structure
