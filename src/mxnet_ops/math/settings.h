// Attributes that are checked and documented, but that no rule of mxviz depends on.
#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "mxnet_ops/attr_reader.h"

namespace mxviz::mxnet_ops::math {

using Setting = std::function<void(AttrReader&)>;
using Settings = std::vector<Setting>;

template <typename T = double>
Setting needs(std::string_view key) {
  return [key](AttrReader& attrs) { attrs.required<T>(key); };
}

template <typename T>
Setting takes(std::string_view key, T fallback) {
  return [key, fallback = std::move(fallback)](AttrReader& attrs) { attrs.value_or<T>(key, fallback); };
}

inline void read_settings(AttrReader& attrs, const Settings& settings) {
  for (const Setting& setting : settings) setting(attrs);
}

}  // namespace mxviz::mxnet_ops::math
