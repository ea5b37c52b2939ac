#include "base/diag/limits.h"

#include <fmt/format.h>

#include "base/diag/finding.h"

namespace mxviz::limits {

void enforce(size_t count, size_t limit, std::string_view what) {
  if (count <= limit) return;
  throw Failure(Failure::Kind::unusable,
                Finding{.code = "limit",
                        .message = fmt::format("{} {} are more than the limit of {}", count, what, limit),
                        .help = "no real model is known to need this many; check that the file is not damaged"});
}

}  // namespace mxviz::limits
