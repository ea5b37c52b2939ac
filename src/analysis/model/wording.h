// Phrases that many findings share.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "analysis/infer/analysis.h"

namespace mxviz::model {

// "'a', 'b' and 'c'", or past `most`, "'a', 'b' and 7 more".
std::string listed(std::span<const std::string> names, size_t most = 6);
std::string kind_of(const Analysis& analysis, NodeId id);  // its operator, or for a variable its role: "input"

// "resnetv10_" of "resnetv10_conv0_weight"; empty for a name without an underscore.
std::string gluon_prefix(std::string_view name);

}  // namespace mxviz::model
