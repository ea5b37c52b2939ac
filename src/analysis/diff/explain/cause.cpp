#include "analysis/diff/explain/cause.h"

#include <algorithm>
#include <set>

#include "analysis/diff/align/comparer.h"

namespace mxviz::diff {

bool OtherSettings::has(std::string_view name) const {
  return std::ranges::find(settings, name, &Setting::name) != settings.end();
}

Settings settings_of(const Attributes& ours, const Attributes& theirs, const std::vector<std::string>& names) {
  std::set<std::string> wanted(names.begin(), names.end());
  if (names.empty()) {
    for (const Attribute& attribute : ours) wanted.insert(attribute.name);
    for (const Attribute& attribute : theirs) wanted.insert(attribute.name);
  }

  const auto copy = [](const Attribute* attribute) { return attribute ? std::optional(*attribute) : std::nullopt; };
  Settings settings;
  for (const std::string& name : wanted) {
    const Attribute* a = find(ours, name);
    const Attribute* b = find(theirs, name);
    const bool are_same = a && b ? same_value(a->value, b->value) : a == b;
    if (!are_same) settings.push_back({name, {copy(a), copy(b)}});
  }
  return settings;
}

}  // namespace mxviz::diff
