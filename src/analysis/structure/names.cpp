#include "analysis/structure/names.h"

#include <algorithm>
#include <cctype>

namespace mxviz::structure {
namespace {

bool ends_with_in_any_case(std::string_view text, std::string_view ending) {
  if (text.size() < ending.size()) return false;
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return std::ranges::equal(text.substr(text.size() - ending.size()), ending, same_letter);
}

std::string_view without_trailing(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// "a_b" for a_b_c, for a_b__c and for a_b_.
std::string_view before_last_separator(std::string_view name) {
  const size_t separator = name.find_last_of(kSeparators);
  if (separator == std::string_view::npos) return "";
  return without_trailing(name.substr(0, separator), kSeparators);
}

// An automatic name ends in the operator's name and a number, and may hold separators that start no new part.
// This cuts that ending off: "ssd0_" for ssd0_slice_axis38. Other names stay whole.
std::string_view without_automatic_ending(std::string_view name, std::string_view op) {
  constexpr std::string_view kContrib = "_contrib_";
  if (op.starts_with(kContrib)) op.remove_prefix(kContrib.size());

  const std::string_view stem = without_trailing(name, "0123456789_");
  return ends_with_in_any_case(stem, op) ? stem.substr(0, stem.size() - op.size()) : name;
}

// Boyer and Moore's vote: of the scopes one part longer than `scope`, the only one that can have a majority.
std::string_view leading_inner_scope(std::span<const Vote> votes, std::string_view scope) {
  std::string_view leader;
  size_t lead = 0;
  for (const Vote& vote : votes) {
    if (!is_within(vote.scope, scope)) continue;
    const std::string_view candidate = one_part_more(vote.scope, scope.size());
    if (candidate.empty()) continue;

    if (candidate == leader) {
      lead += vote.weight;
    } else if (vote.weight > lead) {
      leader = candidate;
      lead = vote.weight - lead;
    } else {
      lead -= vote.weight;
    }
  }
  return leader;
}

size_t votes_within(std::span<const Vote> votes, std::string_view scope) {
  size_t weight = 0;
  for (const Vote& vote : votes) {
    if (!vote.scope.empty() && is_within(vote.scope, scope)) weight += vote.weight;
  }
  return weight;
}

}  // namespace

std::string_view layer_name(std::string_view name) {
  constexpr std::string_view kSuffix = "_fwd";
  if (name.ends_with(kSuffix)) name.remove_suffix(kSuffix.size());
  return name;
}

std::string_view scope_of(const Node& node) {
  return before_last_separator(without_automatic_ending(layer_name(node.name), node.op));
}

bool is_within(std::string_view name, std::string_view scope) {
  if (scope.empty() || name == scope) return true;
  return name.starts_with(scope) && is_separator(name[scope.size()]);
}

std::string_view common_scope(std::string_view name, std::string_view other) {
  const size_t equal_bytes = std::ranges::mismatch(name, other).in1 - name.begin();
  const std::string_view prefix = name.substr(0, equal_bytes);
  const bool is_whole_parts = is_within(name, prefix) && is_within(other, prefix);
  return is_whole_parts ? prefix : before_last_separator(prefix);
}

std::string_view one_part_more(std::string_view scope, size_t length) {
  const size_t part_begin = scope.find_first_not_of(kSeparators, length);
  if (part_begin == std::string_view::npos) return "";
  const size_t part_end = scope.find_first_of(kSeparators, part_begin);
  return scope.substr(0, part_end);
}

std::string_view majority_scope(std::span<const Vote> votes) {
  constexpr size_t kMostParts = 16;  // bounds the work for names with very many
  const size_t all_votes = votes_within(votes, "");
  std::string_view scope;
  for (size_t part = 0; part < kMostParts; ++part) {
    const std::string_view longer = leading_inner_scope(votes, scope);
    if (longer.empty()) break;
    const bool has_four_fifths = 5 * votes_within(votes, longer) >= 4 * all_votes;
    if (!has_four_fifths) break;
    scope = longer;
  }
  return scope;
}

}  // namespace mxviz::structure
