// Files are told by their content.
#pragma once

#include <string_view>

#include "base/io/input.h"

namespace mxviz::sources {

bool is_onnx_file(const io::Input& input);
bool has_symbol_keys(std::string_view text);

// Throws Failure, saying what the file seems to be, when that is known and is neither a model nor weights.
// `wanted` is what it should have been: "weights".
void refuse_if_foreign(const io::Input& input, std::string_view wanted);

}  // namespace mxviz::sources
