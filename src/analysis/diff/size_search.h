// Looks for numbers for the named sizes: those at which two models part, and those at which both can be tried.
#pragma once

#include <optional>

#include "analysis/diff/explain/suspect.h"
#include "analysis/diff/requirements.h"

namespace mxviz::diff {

class SizeSearch {
 public:
  SizeSearch(const Side& model, const Side& other);

  // A few small choices at which both models run. One empty choice if they have no names.
  std::vector<Sizes> trial_sizes();
  // A size at which only one model runs; else what only one demands and could not be settled, and what both demand.
  Suspects compare_requirements();
  // A size at which only one model runs or an output has another shape, for models that were not proven equal.
  std::optional<Suspect> probe();

 private:
  Sizes counting_from(int64_t first, int64_t step) const;
  bool holds(const Requirement& requirement, const Sizes& sizes);
  bool all_hold(std::span<const Requirement> requirements, const Sizes& sizes);
  std::optional<Sizes> made_to_fit(Sizes sizes, const Requirements& requirements);
  std::vector<Sizes> breaking(const Requirement& requirement, const Requirements& kept);
  std::optional<Suspect> settle_lone(const Requirement& requirement, bool of_other);
  Requirement in_plain_form(const Requirement& requirement);
  Suspects shared_requirements();
  std::optional<Suspect> difference_at(const Sizes& sizes) const;

  const Side &model_, &other_;
  Requirements ours_, theirs_, both_;
  std::set<std::string> names_;
  std::set<int64_t> values_;  // that are worth trying for a name
  size_t checks_left_ = 200'000;
};

}  // namespace mxviz::diff
