#pragma once

#include <string>
#include <utility>

#include "base/diag/finding.h"

namespace mxviz {

// Ends a command that was asked for in a way that cannot work.
[[noreturn]] inline void refuse_usage(std::string message, std::string help = {}, Place place = {}) {
  throw Failure(
      Failure::Kind::unusable,
      Finding{.code = "usage", .message = std::move(message), .help = std::move(help), .place = std::move(place)});
}

}  // namespace mxviz
