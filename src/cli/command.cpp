#include "cli/command.h"

namespace mxviz::cli {

std::vector<Flag> Command::general_flags() {
  return {{"--strict", "", &strict_, "Let a warning give exit status 1"},
          {"--quiet", "", &quiet_, "Print only errors on standard error"}};
}

}  // namespace mxviz::cli
