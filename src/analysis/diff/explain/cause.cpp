#include "analysis/diff/explain/cause.h"

#include <algorithm>
#include <set>

#include "analysis/diff/align/comparer.h"

namespace mxviz::diff {

const Setting* OtherSettings::find(std::string_view name) const {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  return found == settings.end() ? nullptr : &*found;
}

Settings settings_of(const Attributes& ours, const Attributes& theirs, const std::vector<std::string>& names) {
  std::set<std::string> wanted(names.begin(), names.end());
  for (const Attributes* attributes : {&ours, &theirs}) {
    for (const Attribute& attribute : *attributes) {
      if (names.empty()) wanted.insert(attribute.name);
    }
  }
  const auto copy = [](const Attribute* attribute) { return attribute ? std::optional(*attribute) : std::nullopt; };
  Settings settings;
  for (const std::string& name : wanted) {
    const Attribute* first = find(ours, name);
    const Attribute* second = find(theirs, name);
    const bool are_alike = first && second ? same_value(first->value, second->value) : first == second;
    if (!are_alike) settings.push_back({name, {copy(first), copy(second)}});
  }
  return settings;
}

}  // namespace mxviz::diff
