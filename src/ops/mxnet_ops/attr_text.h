// MXNet's spelling of attribute values. Each parser accepts what MXNet's does, and gives none for the rest.
#pragma once

#include <optional>
#include <string_view>

#include "ops/mxnet_ops/attr_reader.h"

namespace mxviz::mxnet_ops {

std::string_view trimmed(std::string_view text);
std::optional<int64_t> parse_integer(std::string_view text, bool allow_long_suffix);
std::optional<double> parse_float(std::string_view text);
std::optional<bool> parse_bool(std::string_view text);
// The items of "(3, 3)", "[3]", "(3,)" or a bare "3". "None" has no items.
std::optional<std::vector<std::string_view>> split_tuple(std::string_view text);

}  // namespace mxviz::mxnet_ops
