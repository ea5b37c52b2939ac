#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mxviz {

// The candidate that `typed` is most likely a typo for, if any is close. Letter case counts for nothing.
std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> candidates);

}  // namespace mxviz
