// Ways of reading attributes that several families share.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "base/diag/phrases.h"
#include "ops/mxnet_ops/attr_reader.h"

namespace mxviz::mxnet_ops {

// Whether an operator is the classic one or its NumPy twin, where the two differ in details.
enum class Flavour : uint8_t { classic, numpy };

inline bool is_from_mxnet2(const AttrReader& attrs) { return attrs.version() >= 20000; }

// A dtype that must be one of `words`. Nothing for "None".
inline MaybeDType read_dtype(AttrReader& attrs, std::string_view key, std::initializer_list<std::string_view> words,
                             std::string_view fallback = "None") {
  return dtype_named(attrs.choice(key, words, fallback));
}

inline MaybeDType read_float_type(AttrReader& attrs, std::string_view fallback = "None") {
  return read_dtype(attrs, "dtype", {"None", "float16", "float32", "float64"}, fallback);
}

// Ints or Floats of exactly `length` numbers. It is required unless there is a fallback.
template <typename Tuple>
Tuple read_tuple(AttrReader& attrs, std::string_view key, size_t length, const Tuple& fallback = {}, Range range = {}) {
  Tuple values = fallback.empty() ? attrs.required<Tuple>(key, range) : attrs.value_or(key, fallback, range);
  if (values.size() != length) {
    attrs.reject(key, fmt::format("'{}' has {}, and needs {}", key, counted(values.size(), "number"), length));
    values.resize(length);
  }
  return values;
}

// An attribute that is checked and documented, but that no rule of mxviz depends on, for tables of operators.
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

}  // namespace mxviz::mxnet_ops
