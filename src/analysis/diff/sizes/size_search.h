// Looks for numbers for the named sizes: those at which two models differ, and those at which both can be run.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/sizes/requirements.h"

namespace mxviz::diff {

class SizeSearch {
 public:
  explicit SizeSearch(Sides sides);

  // A few small choices at which both models run. One empty choice if they have no names.
  std::vector<Sizes> trial_sizes();

  // The first of these that there is: a size at which the two differ; a requirement that only one has, and that could
  // not be settled; the requirements that both have.
  Suspects compare_requirements();

  // For models that were not proven equal: tries a few sizes, small and large, for one at which they differ.
  std::optional<Suspect> try_some_sizes();

 private:
  Sizes counting_from(int64_t first, int64_t step) const;
  bool holds(const Requirement& requirement, const Sizes& sizes);
  bool all_hold(std::span<const Requirement> requirements, const Sizes& sizes);

  std::optional<Sizes> made_to_fit(Sizes sizes, const Requirements& requirements);
  std::optional<Sizes> made_to_fit_last(const Sizes& sizes, std::span<const Requirement> requirements);
  std::vector<Sizes> sizes_breaking(const Requirement& requirement, const Requirements& kept);
  std::optional<int64_t> least_value_breaking(const Requirement& bound, Requirements kept);

  std::optional<Suspect> settle_one_sided(const Requirement& requirement, Which side);
  Suspects shared_requirements();
  Requirement in_plain_form(const Requirement& requirement);
  std::optional<int64_t> least_size(const std::string& name);

  Sides sides_;
  Both<Requirements> requirements_;
  Requirements all_requirements_;
  std::set<std::string> names_;
  std::set<int64_t> values_;  // that are worth trying for a name
  size_t checks_left_ = 200'000;
};

}  // namespace mxviz::diff
