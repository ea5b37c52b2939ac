#include "cli/command.h"

#include <fmt/format.h>

#include "diag/usage.h"

namespace mxviz::cli {

std::vector<Flag> Command::general_flags() {
  return {{"--strict", "", &strict_, "Let a warning give exit status 1"},
          {"--quiet", "", &quiet_, "Print only errors on standard error"}};
}

void refuse_both(std::string_view flag, bool is_given, std::string_view other, bool other_is_given) {
  if (!is_given || !other_is_given) return;
  refuse_usage(fmt::format("give only one of {} and {}", flag, other));
}

std::vector<Flag> with_model_flags(model::Request& request, std::vector<Flag> own) {
  own.insert(own.begin(), {"MODEL", "", &request.path,
                           "A symbol or ONNX file, checkpoint prefix, folder or archive; - is standard input"});
  own.insert(own.end(),
             {{"--shape", "NAME=SIZES", &request.shapes, "An input's shape, as data=1,3,224,224 or data=N,3,?,?"},
              {"--dtype", "NAME=TYPE", &request.dtypes, "An input's dtype; float32 unless something else types it"},
              {"--head", "NAME", &request.heads, "Make this tensor an output, and drop what no output needs"},
              {"--params", "FILE", &request.params, "The weights; by default the checkpoint's highest epoch"},
              {"--epoch", "N", &request.epoch, "Take the weights of this epoch of the checkpoint"},
              {"--no-params", "", &request.no_params, "Read no weights"}});
  return own;
}

}  // namespace mxviz::cli
